import type { ChainableCommander, Redis } from "ioredis";
import { unique } from "../../support/collections.ts";
import type { Job, News } from "../store.ts";
import type { Transact } from "./connection.ts";

/** A job, with what only its workers need. */
export type Stored = Job & {
  readonly attempts: number;
  readonly lease?: string;
  readonly leaseEnds?: number;
  readonly events: number;
  readonly runIds: readonly string[];
};

type Kind =
  | "job"
  | "input"
  | "events"
  | "files"
  | "run"
  | "recent"
  | "queued-of"
  | "spent"
  | "queued"
  | "running"
  | "expiry"
  | "secret"
  | "news";

/** Keeps each job's record in step with the sets that list it. */
export class Records {
  readonly #prefix: string;
  readonly #redis: Redis;
  readonly #transact: Transact;

  constructor(queue: string, redis: Redis, transact: Transact) {
    this.#prefix = `patchwarden:v1:${queue}`;
    this.#redis = redis;
    this.#transact = transact;
  }

  key(kind: Kind, name = ""): string {
    return `${this.#prefix}:${kind}:${name}`;
  }

  async read(id: string): Promise<Stored | undefined> {
    return JSON.parse((await this.#redis.get(this.key("job", id))) ?? "null") ?? undefined;
  }

  async oldestQueued(tenant: string, now: number): Promise<string | undefined> {
    return (await this.#redis.zrangebyscore(this.key("queued-of", tenant), `(${now}`, "+inf", "LIMIT", 0, 1))[0];
  }

  async waitingTenants(): Promise<string[]> {
    const jobs = await Promise.all((await this.#redis.smembers(this.key("queued"))).map((id) => this.read(id)));
    return unique(jobs.flatMap((job) => job?.tenant ?? []));
  }

  /** `plan` gives the new record, or nothing to leave it be. So does this. */
  change(
    id: string,
    plan: (job: Stored, writes: ChainableCommander) => Stored | undefined,
  ): Promise<Stored | undefined> {
    return this.#transact([this.key("job", id)], async (writes) => {
      const before = await this.read(id);
      const after = before && plan(before, writes);
      if (after) this.write(after, writes);
      return after;
    });
  }

  write(job: Stored, writes: ChainableCommander): void {
    const { id, status, expiresAt } = job;
    writes.set(this.key("job", id), JSON.stringify(job)).zadd(this.key("expiry"), expiresAt, id);
    this.#unlist(job, writes);
    if (status === "queued") writes.zadd(this.key("queued-of", job.tenant), expiresAt, id);
    if (status === "queued" || status === "running") writes.sadd(this.key(status), id);
    writes.publish(this.key("news"), JSON.stringify({ id, isRequest: false } satisfies News));
  }

  erase(job: Stored, writes: ChainableCommander): void {
    const { id, tenant, runIds } = job;
    const own = (["job", "input", "events", "files"] as const).map((kind) => this.key(kind, id));
    writes.del(...own, ...runIds.map((runId) => this.key("run", runId)));
    writes.zrem(this.key("expiry"), id).zrem(this.key("recent", tenant), id);
    if (job.spends !== undefined) writes.hdel(this.key("spent", tenant), job.spends);
    this.#unlist(job, writes);
  }

  #unlist({ id, tenant }: Stored, writes: ChainableCommander): void {
    writes.zrem(this.key("queued-of", tenant), id).srem(this.key("queued"), id).srem(this.key("running"), id);
  }
}
