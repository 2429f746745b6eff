import { setTimeout } from "node:timers/promises";
import { type Daemon, redisIn, server, worker } from "../../scripts/daemons.ts";
import { times } from "../../src/support/collections.ts";
import { scratch } from "../measure.ts";

const token = "a-token-for-the-benchmark-alone";
const roomy = ["--rate-limit", "100000", "--max-queued", "100000"];

export interface JobAnswer {
  readonly job_id: string;
  readonly terminal: boolean;
  readonly verdict?: string;
  readonly run_ids?: readonly string[];
  readonly result?: { readonly snippet?: { readonly fixed_code: string } };
}

/** A running service. */
export interface Stand {
  readonly api: Daemon;
  readonly redis?: Daemon;
  readonly workers: readonly Daemon[];
  /** Asks until it is answered. */
  ask(path: string, body?: object, key?: string): Promise<JobAnswer>;
  ended(job: JobAnswer): Promise<JobAnswer>;
}

export interface Layout {
  readonly flags?: readonly string[];
  /** How many, on Redis. Without it, the store is the embedded one. */
  readonly workers?: number;
  /** Gives each worker one core, as if it had a machine of that size. */
  readonly isPinned?: boolean;
}

export async function withStand<T>(
  { flags = [], workers = 0, isPinned }: Layout,
  use: (stand: Stand) => Promise<T>,
): Promise<T> {
  const env = { PATCHWARDEN_TOKEN: token, XDG_STATE_HOME: scratch.folder() };
  const redis = workers > 0 ? await redisIn(scratch.folder()) : undefined;
  const all = [...roomy, ...flags, ...(redis ? ["--redis", redis.url] : [])];
  const { url, daemon: api } = await server(all, env);
  const crew = await Promise.all(
    times(workers, (core) => worker(all, env, isPinned ? ["taskset", "-c", `${core}`] : [])),
  );

  const ask: Stand["ask"] = async (path, body, key) => {
    const headers = { Authorization: `Bearer ${token}`, ...(key && { "Idempotency-Key": key }) };
    const answer = await fetch(url + path, { headers, ...(body && { method: "POST", body: JSON.stringify(body) }) })
      .then(async (response) => Object(await response.json()))
      .catch(() => ({ error: { code: "unavailable" } }));
    if (answer.job) return answer.job;
    if (answer.error.code !== "unavailable") throw new Error(`${path}: ${answer.error.message}`);
    return await setTimeout(200).then(() => ask(path, body, key));
  };
  const ended: Stand["ended"] = async (job) =>
    job.terminal ? job : await ended(await ask(`/v1/jobs/${job.job_id}?wait=50`));
  try {
    return await use({ api, redis: redis?.daemon, workers: crew, ask, ended });
  } finally {
    for (const daemon of [api, ...crew, redis?.daemon]) await daemon?.stop();
  }
}
