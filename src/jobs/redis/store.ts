import { randomUUID } from "node:crypto";
import type { ChainableCommander, Redis } from "ioredis";
import type { Artifact } from "../../operations/services/artifacts.ts";
import type { Progress } from "../../operations/services/progress.ts";
import { unique } from "../../support/collections.ts";
import {
  type Admission,
  isTerminal,
  type Job,
  type JobEvent,
  type JobStore,
  type Lease,
  minuteMs,
  mostEvents,
  type NewJob,
  type News,
  type Outcome,
  openJobMs,
  type Quota,
  refusalFor,
  type StoreOptions,
} from "../store.ts";
import { connect, type Transact, transactionsOn } from "./connection.ts";
import { Records, type Stored } from "./records.ts";
import { type Ticket, Tickets } from "./tickets.ts";

/** The store for many machines. A job's record is the truth, and BullMQ only decides who works on it next. */
export class RedisStore implements JobStore {
  readonly #redis: Redis;
  readonly #subscriber: Redis;
  readonly #writer: Redis;
  readonly #transact: Transact;
  readonly #records: Records;
  readonly #tickets: Tickets;
  readonly #held = new WeakMap<Lease, Ticket>();
  readonly #keepMs: number;
  readonly #now: () => number;

  static async open(url: string, options: StoreOptions): Promise<RedisStore> {
    const store = new RedisStore(url, options, [await connect(url), await connect(url), await connect(url)]);
    await store.#subscriber.subscribe(store.#records.key("news"));
    return store;
  }

  private constructor(
    url: string,
    { queue, keepMs, now = Date.now }: StoreOptions,
    connections: [Redis, Redis, Redis],
  ) {
    [this.#redis, this.#writer, this.#subscriber] = connections;
    [this.#keepMs, this.#now] = [keepMs, now];
    this.#transact = transactionsOn(this.#writer);
    this.#records = new Records(queue, this.#redis, this.#transact);
    this.#tickets = new Tickets(queue, url, this.#redis);
  }

  async add({ input, ...job }: NewJob, quota: Quota): Promise<Admission> {
    const [{ id, tenant, spends }, records, redis] = [job, this.#records, this.#redis];
    const [recent, spent] = [records.key("recent", tenant), records.key("spent", tenant)];
    const admission = await this.#transact([recent], async (writes): Promise<Admission> => {
      const now = this.#now();
      const [earlierId, queued, [, startedAt]] = await Promise.all([
        spends === undefined ? null : redis.hget(spent, spends),
        redis.zcount(records.key("queued-of", tenant), `(${now}`, "+inf"),
        redis.zrevrange(recent, quota.mostPerMinute - 1, quota.mostPerMinute - 1, "WITHSCORES"),
      ]);
      const earlier = earlierId === null ? undefined : await records.read(earlierId);
      if (earlier && earlier.expiresAt > now) return { spentBy: earlier };
      const refusal = refusalFor(quota, queued, startedAt === undefined ? undefined : Number(startedAt), now);
      if (refusal) return refusal;
      if (earlier) records.erase(earlier, writes);
      const added: Stored = {
        ...{ ...job, status: "queued", createdAt: now, expiresAt: now + openJobMs, isCancelRequested: false },
        ...{ attempts: 0, events: 0, runIds: [] },
      };
      writes.set(records.key("input", id), JSON.stringify(input)).zadd(recent, now, id);
      if (spends !== undefined) writes.hset(spent, spends, id);
      records.write(added, writes);
      return { added };
    });
    // The job is in by now. If it gets no ticket here, the next sweep gives it one.
    if ("added" in admission) await handOn(this.#callNextOf(tenant));
    return admission;
  }

  async get(tenant: string, id: string): Promise<Job | undefined> {
    const job = await this.#records.read(id);
    return job?.tenant === tenant && job.expiresAt > this.#now() ? job : undefined;
  }

  async input(tenant: string, id: string): Promise<unknown> {
    const text = (await this.get(tenant, id)) && (await this.#redis.get(this.#records.key("input", id)));
    return text ? JSON.parse(text) : undefined;
  }

  async list(tenant: string, most: number): Promise<Job[]> {
    const ids = await this.#redis.zrevrange(this.#records.key("recent", tenant), 0, most - 1);
    return (await Promise.all(ids.map((id) => this.get(tenant, id)))).flatMap((job) => job ?? []);
  }

  async events(tenant: string, id: string, after: number): Promise<JobEvent[]> {
    if (!(await this.get(tenant, id))) return [];
    const texts = await this.#redis.zrangebyscore(this.#records.key("events", id), `(${after}`, "+inf");
    return texts.map((text) => JSON.parse(text));
  }

  async artifact(tenant: string, runId: string, name: string): Promise<Artifact | undefined> {
    const id = await this.#redis.get(this.#records.key("run", runId));
    if (id === null || !(await this.get(tenant, id))) return undefined;
    const content = await this.#redis.hgetBuffer(this.#records.key("files", id), `${runId}/${name}`);
    return content ? { runId, name, content } : undefined;
  }

  async cancel(tenant: string, id: string): Promise<void> {
    await this.#records.change(id, (job) => {
      if (job.tenant !== tenant || isTerminal(job)) return undefined;
      const marked = { ...job, isCancelRequested: true };
      return job.status === "queued" ? this.#ended(marked, { status: "cancelled" }) : marked;
    });
    await this.#callWorkers(id);
  }

  async claim(leaseMs: number): Promise<Lease | undefined> {
    const token = randomUUID();
    const ticket = await this.#tickets.take(token, leaseMs);
    if (!ticket) return undefined;
    let [heldForMs, tenant] = [0, ""];
    const job = await this.#records.change(ticket.id ?? "", (job) => {
      tenant = job.tenant;
      heldForMs = job.status === "running" ? (job.leaseEnds ?? 0) - this.#now() : 0;
      if (isTerminal(job) || job.expiresAt <= this.#now() || heldForMs > 0) return undefined;
      return { ...this.#leased(job, leaseMs), status: "running", lease: token, attempts: job.attempts + 1 };
    });
    await handOn(this.#callNextOf(tenant));
    if (!job) {
      // A ticket's lock can run out while Redis is away, though its worker lives.
      await handOn(
        heldForMs > 0
          ? ticket.moveToDelayed(Date.now() + heldForMs, token)
          : ticket.moveToCompleted(null, token, false),
      );
      return await this.claim(leaseMs);
    }
    const lease = { job: { ...job, input: await this.input(job.tenant, job.id) }, token, attempt: job.attempts };
    this.#held.set(lease, ticket);
    return lease;
  }

  async renew(lease: Lease, leaseMs: number): ReturnType<JobStore["renew"]> {
    await this.#held.get(lease)?.extendLock(lease.token, leaseMs);
    const job = await this.#under(lease, (job) => this.#leased(job, leaseMs));
    return job ? (job.isCancelRequested ? "cancel_requested" : "held") : "lost";
  }

  async note(lease: Lease, progress: Progress): Promise<void> {
    await this.#under(lease, (job, writes) => {
      const [key, sequence] = [this.#records.key("events", job.id), job.events + 1];
      writes
        .zadd(key, sequence, JSON.stringify({ sequence, ...progress }))
        .zremrangebyscore(key, 0, sequence - mostEvents);
      return { ...job, events: sequence };
    });
  }

  async finish(lease: Lease, outcome: Outcome, artifacts: readonly Artifact[] = []): Promise<boolean> {
    const runIds = unique(artifacts.map(({ runId }) => runId));
    const ended = await this.#under(lease, (job, writes) => {
      for (const { runId, name, content } of artifacts)
        writes.hset(this.#records.key("files", job.id), `${runId}/${name}`, content);
      for (const runId of runIds) writes.set(this.#records.key("run", runId), job.id);
      return this.#ended({ ...job, runIds }, outcome);
    });
    if (ended) await handOn(this.#held.get(lease)?.moveToCompleted(null, lease.token, false));
    return ended !== undefined;
  }

  async release(lease: Lease): Promise<void> {
    const job = await this.#under(lease, (job) =>
      job.isCancelRequested
        ? this.#ended(job, { status: "cancelled" })
        : { ...job, status: "queued", attempts: job.attempts - 1 },
    );
    if (job) await handOn(this.#held.get(lease)?.moveToWait(lease.token));
  }

  subscribe(listener: (news: News) => void): void {
    this.#subscriber.on("message", (_, text) => listener(JSON.parse(text)));
  }

  async counts(): ReturnType<JobStore["counts"]> {
    const count = (status: "queued" | "running"): Promise<number> => this.#redis.scard(this.#records.key(status));
    return { queued: await count("queued"), running: await count("running") };
  }

  async secret(offered: string): Promise<string> {
    await this.#redis.setnx(this.#records.key("secret"), offered);
    return (await this.#redis.get(this.#records.key("secret"))) ?? offered;
  }

  async sweep(): Promise<void> {
    const [records, now] = [this.#records, this.#now()];
    for (const id of await this.#redis.zrangebyscore(records.key("expiry"), 0, now)) {
      // The last minute's jobs still count against the rate limit.
      await records.change(
        id,
        (job, writes) => void (job.expiresAt <= now && job.createdAt <= now - minuteMs && records.erase(job, writes)),
      );
    }
    await this.#tickets.issue(await this.#redis.smembers(records.key("running")));
    for (const tenant of await records.waitingTenants()) await this.#callNextOf(tenant);
  }

  /** Whether Redis writes each change to disk. */
  async isDurable(): Promise<boolean> {
    return (await this.#redis.info("persistence")).includes("aof_enabled:1");
  }

  async close(): Promise<void> {
    await this.#tickets.close();
    for (const redis of [this.#redis, this.#writer, this.#subscriber]) redis.disconnect();
  }

  /** Of a tenant's queued jobs only the oldest gets a ticket, so that the tenants take turns. */
  async #callNextOf(tenant: string): Promise<void> {
    const id = await this.#records.oldestQueued(tenant, this.#now());
    if (id === undefined) return;
    await this.#tickets.issue([id]);
    await this.#callWorkers(id);
  }

  async #callWorkers(id: string): Promise<void> {
    await this.#redis.publish(this.#records.key("news"), JSON.stringify({ id, isRequest: true } satisfies News));
  }

  #under(
    { job: { id }, token }: Lease,
    plan: (job: Stored, writes: ChainableCommander) => Stored,
  ): Promise<Stored | undefined> {
    return this.#records.change(id, (job, writes) =>
      job.status === "running" && job.lease === token ? plan(job, writes) : undefined,
    );
  }

  #leased(job: Stored, leaseMs: number): Stored {
    return { ...job, leaseEnds: this.#now() + leaseMs, expiresAt: this.#now() + openJobMs };
  }

  #ended(job: Stored, outcome: Outcome): Stored {
    return { ...job, ...outcome, expiresAt: this.#now() + this.#keepMs };
  }
}

/** A ticket that cannot be issued or moved comes round again by itself, and whoever takes it goes by the record. */
async function handOn(moving: Promise<unknown> | undefined): Promise<void> {
  await moving?.catch(() => {});
}
