import { z } from "zod";
import { SetupError } from "../support/errors.ts";
import { performerFor, type ServerGrant } from "./back-end.ts";
import { openEmbeddedStore } from "./embedded.ts";
import { type Log, nameInLog } from "./log.ts";
import { jobOptions, paceOf } from "./options.ts";
import type { JobStore } from "./store.ts";
import { Worker } from "./worker.ts";

/** What `serve` and `worker` have in common. */
export const fleetOptions = jobOptions.extend({
  redis: z.string().optional(),
  queue: z
    .string()
    .regex(/^[\w.-]{1,64}$/, "give up to 64 letters, digits, dots and hyphens")
    .optional(),
});

export type FleetOptions = z.output<typeof fleetOptions>;

/** The variable is for a URL with a password, since `ps` shows flags. */
export function redisUrlOf({ redis = process.env.PATCHWARDEN_REDIS || undefined }: FleetOptions): string | undefined {
  if (redis === undefined || (/^rediss?:\/\/./.test(redis) && URL.canParse(redis))) return redis;
  throw new SetupError("usage_error", "--redis takes a URL such as redis://localhost:6379, or rediss:// for TLS.");
}

export async function openStore(options: FleetOptions, log: Log, embeddedQueue: string): Promise<JobStore> {
  const [url, { queue = "service", jobExpiry }] = [redisUrlOf(options), options];
  if (url === undefined) return openEmbeddedStore(options.queue ?? embeddedQueue, options);
  const { RedisStore } = await import("./redis/store.ts");
  const store = await RedisStore.open(url, { queue, keepMs: jobExpiry * 1000 });
  if (!(await store.isDurable().catch(() => true)))
    log.warn("Redis will lose jobs if it restarts. Start it with --appendonly yes --appendfsync always.");
  return store;
}

export function startWorker(
  store: JobStore,
  grant: ServerGrant,
  options: FleetOptions,
  log: Log,
): { close(): Promise<void> } {
  const performer = performerFor(grant, { storesRuns: true });
  const worker = new Worker({
    ...{ store, perform: performer.perform, ...paceOf(options) },
    onEnd: ({ id, tenant, kind }, status) => log.info({ job: nameInLog(id), tenant, kind, status }, "job ended"),
    onError: (err) => log.error({ err }, "worker fault"),
  });
  return {
    async close() {
      for (const part of [worker, performer, store]) await part.close();
    },
  };
}
