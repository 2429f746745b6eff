import { randomUUID } from "node:crypto";
import type { Artifact } from "../../operations/services/artifacts.ts";
import type { Progress } from "../../operations/services/progress.ts";
import {
  type Admission,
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
import { type Database, openDatabase, type Values } from "./database.ts";

const visible = "queue = :queue AND tenant = :tenant AND expires_at > :now";
const leased = "id = :id AND lease = :token AND status = 'running'";
/** A lease is renewed for as long as its job runs, so the latest tells when a tenant last had a worker. */
const lastServed = "(SELECT max(lease_ends) FROM jobs WHERE queue = :queue AND tenant = open.tenant)";

type Row = Record<"id" | "tenant" | "kind" | "title" | "status", string> &
  Record<"spends" | "outcome", string | null> &
  Record<"cancel_requested" | "attempts" | "created_at" | "expires_at", number>;

/** The store that needs no other server. */
export class SqliteStore implements JobStore {
  readonly #database: Database;
  readonly #options: StoreOptions;
  readonly #listeners: ((news: News) => void)[] = [];

  constructor(path: string, options: StoreOptions) {
    this.#database = openDatabase(path);
    this.#options = options;
  }

  get queue(): string {
    return this.#options.queue;
  }

  async add({ input, spends, ...job }: NewJob, quota: Quota): Promise<Admission> {
    const values = { ...job, input: JSON.stringify(input), spends: spends ?? null, ...quota };
    const mine = "FROM jobs WHERE queue = :queue AND tenant = :tenant";
    const admission = this.#database.atomically((): Admission => {
      this.#run(`DELETE ${mine} AND spends = :spends AND expires_at <= :now`, values);
      const [earlier] = this.#run(`SELECT * ${mine} AND spends = :spends`, values);
      if (earlier) return { spentBy: jobOf(earlier) };
      const [limiting] = this.#run(
        `SELECT * ${mine} ORDER BY created_at DESC LIMIT 1 OFFSET :mostPerMinute - 1`,
        values,
      );
      const queued = this.#run(`SELECT id FROM jobs WHERE ${visible} AND status = 'queued'`, values);
      const refusal = refusalFor(quota, queued.length, limiting?.created_at, this.#now());
      if (refusal) return refusal;
      const [added] = this.#run(
        `INSERT INTO jobs (id, queue, tenant, kind, title, spends, status, created_at, expires_at)
         VALUES (:id, :queue, :tenant, :kind, :title, :spends, 'queued', :now, :now + ${openJobMs}) RETURNING *`,
        values,
      );
      this.#run("INSERT INTO inputs VALUES (:id, :input)", values);
      return { added: jobOf(added as Row) };
    });
    if ("added" in admission) this.announce({ id: job.id, isRequest: true });
    return admission;
  }

  async get(tenant: string, id: string): Promise<Job | undefined> {
    return this.#run(`SELECT * FROM jobs WHERE id = :id AND ${visible}`, { tenant, id }).map(jobOf)[0];
  }

  async input(tenant: string, id: string): Promise<unknown> {
    const sql = `SELECT input FROM inputs JOIN jobs ON job = id WHERE id = :id AND ${visible}`;
    return this.#run<{ input: string }>(sql, { tenant, id }).map(({ input }) => JSON.parse(input))[0];
  }

  async list(tenant: string, most: number): Promise<Job[]> {
    const sql = `SELECT * FROM jobs WHERE ${visible} ORDER BY created_at DESC LIMIT :most`;
    return this.#run(sql, { tenant, most }).map(jobOf);
  }

  async events(tenant: string, id: string, after: number): Promise<JobEvent[]> {
    return this.#run<{ sequence: number; progress: string }>(
      `SELECT sequence, progress FROM events JOIN jobs ON job = id
       WHERE id = :id AND ${visible} AND sequence > :after ORDER BY sequence`,
      { tenant, id, after },
    ).map(({ sequence, progress }) => ({ sequence, ...JSON.parse(progress) }));
  }

  async artifact(tenant: string, runId: string, name: string): Promise<Artifact | undefined> {
    const [found] = this.#run<{ content: Uint8Array }>(
      `SELECT content FROM artifacts JOIN jobs ON job = id WHERE run_id = :runId AND name = :name AND ${visible}`,
      { tenant, runId, name },
    );
    return found && { runId, name, content: Buffer.from(found.content) };
  }

  async cancel(tenant: string, id: string): Promise<void> {
    this.#run(
      `UPDATE jobs SET cancel_requested = 1, status = iif(status = 'queued', 'cancelled', status),
         expires_at = iif(status = 'queued', :expiry, expires_at)
       WHERE id = :id AND ${visible} AND status IN ('queued', 'running')`,
      { tenant, id },
    );
    this.announce({ id, isRequest: true });
  }

  async claim(leaseMs: number): Promise<Lease | undefined> {
    const token = randomUUID();
    const [row] = this.#run(
      `UPDATE jobs SET status = 'running', lease = :token, lease_ends = :now + :leaseMs, attempts = attempts + 1,
         expires_at = :now + ${openJobMs}
       WHERE rowid = (SELECT rowid FROM jobs AS open WHERE queue = :queue AND status IN ('queued', 'running')
         AND expires_at > :now AND (status = 'queued' OR lease_ends <= :now)
         ORDER BY ${lastServed} NULLS FIRST, rowid LIMIT 1) RETURNING *`,
      { token, leaseMs },
    );
    return row && { job: { ...jobOf(row), input: await this.input(row.tenant, row.id) }, token, attempt: row.attempts };
  }

  async renew(lease: Lease, leaseMs: number): ReturnType<JobStore["renew"]> {
    const row = this.#update(lease, `lease_ends = :now + :leaseMs, expires_at = :now + ${openJobMs}`, { leaseMs });
    return row ? (row.cancel_requested ? "cancel_requested" : "held") : "lost";
  }

  async note({ job: { id }, token }: Lease, progress: Progress): Promise<void> {
    const last = "(SELECT coalesce(max(sequence), 0) FROM events WHERE job = :id)";
    this.#database.atomically(() => {
      this.#run(`INSERT INTO events SELECT id, ${last} + 1, :progress FROM jobs WHERE ${leased}`, {
        id,
        token,
        progress: JSON.stringify(progress),
      });
      this.#run(`DELETE FROM events WHERE job = :id AND sequence <= ${last} - ${mostEvents}`, { id });
    });
    this.announce({ id, isRequest: false });
  }

  async finish(lease: Lease, outcome: Outcome, artifacts: readonly Artifact[] = []): Promise<boolean> {
    const values = { status: outcome.status, outcome: JSON.stringify(outcome) };
    const isFirst = this.#database.atomically(() => {
      const row = this.#update(lease, "status = :status, outcome = :outcome, expires_at = :expiry", values);
      for (const artifact of row ? artifacts : [])
        this.#run("INSERT INTO artifacts VALUES (:id, :runId, :name, :content)", { id: lease.job.id, ...artifact });
      return row !== undefined;
    });
    this.announce({ id: lease.job.id, isRequest: false });
    return isFirst;
  }

  async release(lease: Lease): Promise<void> {
    const ending =
      "status = iif(cancel_requested, 'cancelled', 'queued'), expires_at = iif(cancel_requested, :expiry, expires_at)";
    this.#update(lease, `${ending}, attempts = attempts - 1`, {});
  }

  subscribe(listener: (news: News) => void): void {
    this.#listeners.push(listener);
  }

  /** A file carries no news, so other processes hear only what is passed on to them. */
  announce(news: News): void {
    for (const listener of this.#listeners) listener(news);
  }

  async counts(): ReturnType<JobStore["counts"]> {
    const count = (status: string): number =>
      this.#run("SELECT id FROM jobs WHERE queue = :queue AND status = :status", { status }).length;
    return { queued: count("queued"), running: count("running") };
  }

  async secret(offered: string): Promise<string> {
    const sql =
      "INSERT INTO secrets VALUES (:queue, :offered) ON CONFLICT DO UPDATE SET secret = secret RETURNING secret";
    return this.#run<{ secret: string }>(sql, { offered })[0]?.secret ?? offered;
  }

  async sweep(): Promise<void> {
    // Of every queue, since nobody may open some again. The last minute's jobs still count against the rate limit.
    this.#run(`DELETE FROM jobs WHERE expires_at <= :now AND created_at <= :now - ${minuteMs}`, {});
  }

  async close(): Promise<void> {
    this.#database.close();
  }

  #update({ job: { id }, token }: Lease, changes: string, values: Values): Row | undefined {
    const sql = `UPDATE jobs SET ${changes} WHERE ${leased} RETURNING cancel_requested`;
    return this.#run(sql, { id, token, ...values })[0];
  }

  #now(): number {
    return (this.#options.now ?? Date.now)();
  }

  #run<Found = Row>(sql: string, values: Values): Found[] {
    const [{ queue, keepMs }, now] = [this.#options, this.#now()];
    return this.#database.rows(sql, { queue, now, expiry: now + keepMs, ...values });
  }
}

function jobOf({ id, tenant, kind, title, status, ...row }: Row): Job {
  return {
    ...{ id, tenant, kind, title, status, spends: row.spends ?? undefined },
    ...{ createdAt: row.created_at, expiresAt: row.expires_at, isCancelRequested: row.cancel_requested === 1 },
    ...JSON.parse(row.outcome ?? "{}"),
  };
}
