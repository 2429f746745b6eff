import type { Artifact } from "../operations/services/artifacts.ts";
import type { Progress } from "../operations/services/progress.ts";

export const jobStatuses = ["queued", "running", "completed", "failed", "cancelled"] as const;

export const mostEvents = 500;
/** A job that has not ended is kept this long after it was last touched, since its queue may never be opened again. */
export const openJobMs = 30 * 86_400_000;
export const minuteMs = 60_000;

export interface NewJob {
  readonly id: string;
  /** Whose it is. Nobody else can see it. */
  readonly tenant: string;
  readonly kind: string;
  /** A line that tells it from others in a list. */
  readonly title: string;
  /** Plain JSON. */
  readonly input: unknown;
  /** Names something that is good once, such as a preparation. Only one job of a tenant can have it. */
  readonly spends?: string;
}

export type Outcome =
  | { readonly status: "completed"; readonly result: object }
  | { readonly status: "failed"; readonly error: { readonly code: string; readonly message: string } }
  | { readonly status: "cancelled" };

/** It lacks the input, which can be megabytes and is of no use to whoever polls. */
export type Job = Omit<NewJob, "input"> & {
  /** Milliseconds since 1970. */
  readonly createdAt: number;
  readonly expiresAt: number;
  readonly isCancelRequested: boolean;
} & (Outcome | { readonly status: "queued" | "running" });

export type ClaimedJob = Job & Pick<NewJob, "input">;

export interface JobEvent extends Progress {
  /** Counts from 1 within its job, over all attempts. */
  readonly sequence: number;
}

/** A hint that spares polling. It can be lost. */
export interface News {
  readonly id: string;
  /** Whether a worker has something to do about it. */
  readonly isRequest: boolean;
}

/** The right to run a job and to finish it. It ends when another worker claims the job, not when its time is up. */
export interface Lease {
  readonly job: ClaimedJob;
  readonly token: string;
  /** From 1. A lease that was given back does not count. */
  readonly attempt: number;
}

/** For each tenant. */
export interface Quota {
  readonly mostQueued: number;
  readonly mostPerMinute: number;
}

export type Admission =
  | { readonly added: Job }
  | { readonly spentBy: Job }
  | { readonly refused: "queue_full" | "rate_limited"; readonly retryAfterSeconds: number };

export interface StoreOptions {
  /** Stores of different names share nothing. */
  readonly queue: string;
  /** How long a job is kept after its end. */
  readonly keepMs: number;
  readonly now?: () => number;
}

/**
 * All that is known about jobs. Any number of processes may share one, and any may die between two calls,
 * so each call is atomic. `test/jobs/store-contract.ts` holds every store to this.
 */
export interface JobStore {
  add(job: NewJob, quota: Quota): Promise<Admission>;
  get(tenant: string, id: string): Promise<Job | undefined>;
  input(tenant: string, id: string): Promise<unknown>;
  /** Newest first. */
  list(tenant: string, most: number): Promise<Job[]>;
  /** Only the latest `mostEvents` are kept. */
  events(tenant: string, id: string, after: number): Promise<JobEvent[]>;
  artifact(tenant: string, runId: string, name: string): Promise<Artifact | undefined>;
  /** A queued job ends at once. A running one is marked, and its worker ends it. */
  cancel(tenant: string, id: string): Promise<void>;

  /** A job that is queued, or whose lease has run out. Tenants take turns, each with its oldest. */
  claim(leaseMs: number): Promise<Lease | undefined>;
  renew(lease: Lease, leaseMs: number): Promise<"held" | "cancel_requested" | "lost">;
  note(lease: Lease, progress: Progress): Promise<void>;
  /** Only the first call under the job's present lease has any effect, and it alone answers `true`. */
  finish(lease: Lease, outcome: Outcome, artifacts?: readonly Artifact[]): Promise<boolean>;
  /** Puts the job back in the queue. */
  release(lease: Lease): Promise<void>;

  subscribe(listener: (news: News) => void): void;
  /** Of all tenants. */
  counts(): Promise<Record<"queued" | "running", number>>;
  /** The first that was ever offered, so that all who share the store have the same. */
  secret(offered: string): Promise<string>;
  /** Deletes what has expired. */
  sweep(): Promise<void>;
  close(): Promise<void>;
}

export function isTerminal({ status }: Job): boolean {
  return status !== "queued" && status !== "running";
}

/** `startedAt`: when the oldest of the last `mostPerMinute` jobs came, if there were that many. */
export function refusalFor(
  quota: Quota,
  queued: number,
  startedAt: number | undefined,
  now: number,
): Admission | undefined {
  const waitMs = (startedAt ?? -Infinity) + minuteMs - now;
  if (waitMs > 0) return { refused: "rate_limited", retryAfterSeconds: Math.ceil(waitMs / 1000) };
  return queued >= quota.mostQueued ? { refused: "queue_full", retryAfterSeconds: 10 } : undefined;
}
