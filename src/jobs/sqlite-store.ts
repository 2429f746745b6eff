import { randomUUID } from "node:crypto";
import type { Artifact } from "../operations/services/artifacts.ts";
import { type Database, openDatabase, type Values } from "./database.ts";
import type { Admission, Job, JobEvent, JobStore, Lease, NewJob, Outcome, Quota, StoreOptions } from "./store.ts";

const minuteMs = 60_000;
const mostEvents = 500;

const visible = "queue = :queue AND tenant = :tenant AND expires_at > :now";
const leased = "id = :id AND lease = :token AND status = 'running'";

type Row = Record<"id" | "tenant" | "kind" | "input" | "status", string> &
  Record<"spends" | "outcome", string | null> &
  Record<"cancel_requested" | "attempts" | "created_at" | "expires_at", number>;

/** The store that needs no other server. */
export class SqliteStore implements JobStore {
  readonly #database: Database;
  readonly #options: StoreOptions;

  constructor(path: string, options: StoreOptions) {
    this.#database = openDatabase(path);
    this.#options = options;
  }

  async add({ id, tenant, kind, input, spends }: NewJob, quota: Quota): Promise<Admission> {
    const values = { id, tenant, kind, input: JSON.stringify(input), spends: spends ?? null, ...quota };
    const mine = "FROM jobs WHERE queue = :queue AND tenant = :tenant";
    return this.#database.atomically((): Admission => {
      const [earlier] = this.#run(`SELECT * ${mine} AND spends = :spends`, values);
      if (earlier) return { spentBy: jobOf(earlier) };
      const [limiting] = this.#run<{ wait: number }>(
        `SELECT created_at + ${minuteMs} - :now AS wait ${mine} AND created_at > :now - ${minuteMs}
         ORDER BY created_at DESC LIMIT 1 OFFSET :mostPerMinute - 1`,
        values,
      );
      if (limiting) return { refused: "rate_limited", retryAfterSeconds: Math.ceil(limiting.wait / 1000) };
      const queued = this.#run(`SELECT id FROM jobs WHERE ${visible} AND status = 'queued'`, values);
      if (queued.length >= quota.mostQueued) return { refused: "queue_full", retryAfterSeconds: 10 };
      const [added] = this.#run(
        `INSERT INTO jobs (id, queue, tenant, kind, input, spends, status, created_at, expires_at)
         VALUES (:id, :queue, :tenant, :kind, :input, :spends, 'queued', :now, :expiry) RETURNING *`,
        values,
      );
      return { added: jobOf(added as Row) };
    });
  }

  async get(tenant: string, id: string): Promise<Job | undefined> {
    return this.#run(`SELECT * FROM jobs WHERE id = :id AND ${visible}`, { tenant, id }).map(jobOf)[0];
  }

  async events(tenant: string, id: string, after: number): Promise<JobEvent[]> {
    return this.#run<JobEvent>(
      `SELECT sequence, message FROM events JOIN jobs ON job = id
       WHERE id = :id AND ${visible} AND sequence > :after ORDER BY sequence`,
      { tenant, id, after },
    );
  }

  async artifact(tenant: string, runId: string, name: string): Promise<Artifact | undefined> {
    const [found] = this.#run<{ content: ArrayBuffer }>(
      `SELECT content FROM artifacts JOIN jobs ON job = id WHERE run_id = :runId AND name = :name AND ${visible}`,
      { tenant, runId, name },
    );
    return found && { runId, name, content: Buffer.from(found.content) };
  }

  async cancel(tenant: string, id: string): Promise<void> {
    this.#run(
      `UPDATE jobs SET cancel_requested = 1, status = iif(status = 'queued', 'cancelled', status)
       WHERE id = :id AND ${visible} AND status IN ('queued', 'running')`,
      { tenant, id },
    );
  }

  async claim(leaseMs: number): Promise<Lease | undefined> {
    const token = randomUUID();
    const [row] = this.#run(
      `UPDATE jobs SET status = 'running', lease = :token, lease_ends = :now + :leaseMs, attempts = attempts + 1,
         expires_at = :expiry + :leaseMs
       WHERE rowid = (SELECT min(rowid) FROM jobs WHERE queue = :queue AND status IN ('queued', 'running')
         AND expires_at > :now AND (status = 'queued' OR lease_ends <= :now)) RETURNING *`,
      { token, leaseMs },
    );
    return row && { job: jobOf(row), token, attempt: row.attempts };
  }

  async renew(lease: Lease, leaseMs: number): ReturnType<JobStore["renew"]> {
    const row = this.#update(lease, "lease_ends = :now + :leaseMs, expires_at = :expiry + :leaseMs", { leaseMs });
    return row ? (row.cancel_requested ? "cancel_requested" : "held") : "lost";
  }

  async note({ job: { id }, token }: Lease, message: string): Promise<void> {
    const last = "(SELECT coalesce(max(sequence), 0) FROM events WHERE job = :id)";
    this.#database.atomically(() => {
      this.#run(`INSERT INTO events SELECT id, ${last} + 1, :message FROM jobs WHERE ${leased}`, {
        id,
        token,
        message,
      });
      this.#run(`DELETE FROM events WHERE job = :id AND sequence <= ${last} - ${mostEvents}`, { id });
    });
  }

  async finish(lease: Lease, outcome: Outcome, artifacts: readonly Artifact[] = []): Promise<boolean> {
    const values = { status: outcome.status, outcome: JSON.stringify(outcome) };
    return this.#database.atomically(() => {
      const row = this.#update(lease, "status = :status, outcome = :outcome, expires_at = :expiry", values);
      for (const artifact of row ? artifacts : [])
        this.#run("INSERT INTO artifacts VALUES (:id, :runId, :name, :content)", { id: lease.job.id, ...artifact });
      return row !== undefined;
    });
  }

  async release(lease: Lease): Promise<void> {
    this.#update(lease, "status = iif(cancel_requested, 'cancelled', 'queued'), attempts = attempts - 1", {});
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

  #run<Found = Row>(sql: string, values: Values): Found[] {
    const { queue, keepMs, now: clock = Date.now } = this.#options;
    const now = clock();
    return this.#database.rows(sql, { queue, now, expiry: now + keepMs, ...values });
  }
}

function jobOf({ id, tenant, kind, status, ...row }: Row): Job {
  return {
    ...{ id, tenant, kind, status, input: JSON.parse(row.input), spends: row.spends ?? undefined },
    ...{ createdAt: row.created_at, expiresAt: row.expires_at, isCancelRequested: row.cancel_requested === 1 },
    ...JSON.parse(row.outcome ?? "{}"),
  };
}
