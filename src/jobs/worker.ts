import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import type { Progress } from "../operations/services/progress.ts";
import type { Delivery } from "../operations/services/service.ts";
import { messageOf, SetupError } from "../support/errors.ts";
import { log } from "./log.ts";
import type { ClaimedJob, JobStore, Lease, Outcome } from "./store.ts";

const mostAttempts = 3;
const longestOutageMs = 5 * 60_000;
const sweepEveryMs = 10_000;

export type Perform = (
  job: ClaimedJob,
  signal: AbortSignal,
  note: (progress: Progress) => void,
  /** For a step that must never be repeated. It notes the message, and is true in at most one attempt at the job. */
  isFirstTo: (message: string) => Promise<boolean>,
) => Promise<Delivery<object>>;

export interface WorkerOptions {
  readonly store: JobStore;
  readonly perform: Perform;
  readonly concurrency: number;
  readonly timeoutMs: number;
  /** How long the job of a worker that died waits for another. */
  readonly leaseMs?: number;
  readonly tickMs?: number;
  readonly onEnd?: (job: ClaimedJob, status: Outcome["status"]) => void;
  /** For faults that are the operator's to see. */
  readonly onError?: (error: unknown) => void;
}

type Interruption = "cancel_requested" | "lost" | "timeout" | "shutdown";

/** Claims jobs and runs them. It keeps nothing that the store lacks, so it may be killed at any point. */
export class Worker {
  readonly #options: Required<WorkerOptions>;
  readonly #running = new Map<Lease, { stop: (why: Interruption) => void; done: Promise<void> }>();
  readonly #inTurn = pLimit(1);
  readonly #timer: NodeJS.Timeout;
  #sweptAt = 0;
  #isClosing = false;

  constructor(options: WorkerOptions) {
    const onError = (err: unknown): void => log.error("worker fault", { err });
    this.#options = { leaseMs: 15_000, tickMs: 1000, onEnd: () => {}, onError, ...options };
    this.#timer = setInterval(() => this.#wake(), this.#options.tickMs);
    options.store.subscribe(({ isRequest }) => isRequest && this.#wake());
    this.#wake();
  }

  #wake(): void {
    if (this.#isClosing || this.#inTurn.pendingCount > 0) return;
    this.#inTurn(() => this.#tick()).catch(this.#options.onError);
  }

  /** Ends the running jobs' processes, and puts those jobs back for the next worker. */
  async close(): Promise<void> {
    this.#isClosing = true;
    clearInterval(this.#timer);
    await this.#inTurn(() => {});
    for (const { stop } of this.#running.values()) stop("shutdown");
    await Promise.all([...this.#running.values()].map(({ done }) => done));
  }

  async #tick(): Promise<void> {
    const { store, leaseMs, concurrency } = this.#options;
    // Renewal comes first: after a long pause, this worker would otherwise claim its own jobs a second time.
    for (const [lease, { stop }] of this.#running) {
      const standing = await store.renew(lease, leaseMs);
      if (standing !== "held") stop(standing);
    }
    while (!this.#isClosing && this.#running.size < concurrency) {
      const lease = await store.claim(leaseMs);
      if (!lease) break;
      this.#start(lease);
    }
    if (Date.now() - this.#sweptAt < sweepEveryMs) return;
    this.#sweptAt = Date.now();
    await store.sweep();
  }

  #start(lease: Lease): void {
    const { timeoutMs, onError } = this.#options;
    const control = new AbortController();
    const stop = (why: Interruption): void => control.abort(why);
    const timer = setTimeout(() => stop("timeout"), timeoutMs);
    if (lease.job.isCancelRequested) stop("cancel_requested");
    const done = this.#run(lease, control.signal)
      .catch(onError)
      .finally(() => {
        clearTimeout(timer);
        this.#running.delete(lease);
        this.#wake();
      });
    this.#running.set(lease, { stop, done });
  }

  async #run(lease: Lease, signal: AbortSignal): Promise<void> {
    const { store, timeoutMs, onEnd } = this.#options;
    const { artifacts, ...outcome } = await this.#attempt(lease, signal);
    const why: Interruption | undefined = signal.reason;
    if (why === "shutdown") return await store.release(lease);
    if (why === "lost") return;
    const tooLong = `The job ran for over ${timeoutMs / 1000} s, the limit that the server's --job-timeout sets.`;
    const ending: Outcome =
      why === "timeout" ? failed("job_timeout", tooLong) : why ? { status: "cancelled" } : outcome;
    if (await this.#insist(() => store.finish(lease, ending, why ? [] : artifacts))) onEnd(lease.job, ending.status);
  }

  /** A result may have cost minutes and money, so it waits for a store that is restarting. */
  async #insist<T>(write: () => Promise<T>): Promise<T> {
    for (const endsAt = performance.now() + longestOutageMs; ; await sleep(this.#options.tickMs)) {
      try {
        return await write();
      } catch (error) {
        if (this.#isClosing || performance.now() > endsAt) throw error;
      }
    }
  }

  async #isFirstTo(lease: Lease, message: string): Promise<boolean> {
    const { store, leaseMs } = this.#options;
    const earlier = await store.events(lease.job.tenant, lease.job.id, 0);
    if (earlier.some((event) => event.message === message)) return false;
    await store.note(lease, { message });
    // With the lease still ours, the note was stored, and whoever claims the job next will find it.
    return (await store.renew(lease, leaseMs)) !== "lost";
  }

  async #attempt(lease: Lease, signal: AbortSignal): Promise<Outcome & Pick<Delivery<object>, "artifacts">> {
    const { store, perform, onError } = this.#options;
    // A job that kills its worker must not go on to kill every other.
    if (lease.attempt > mostAttempts)
      return failed("worker_lost", `The server died ${mostAttempts} times while it ran this job. Start it again.`);
    const note = (progress: Progress): void => void store.note(lease, progress).catch(onError);
    try {
      signal.throwIfAborted();
      const { result, artifacts } = await perform(lease.job, signal, note, (step) => this.#isFirstTo(lease, step));
      return { status: "completed", result, artifacts };
    } catch (error) {
      if (error instanceof SetupError) return failed(error.code, messageOf(error));
      if (!signal.aborted) onError(error);
      return failed("internal_error", "patchwarden itself failed. The server's log has the cause; please report it.");
    }
  }
}

function failed(code: string, message: string): Outcome {
  return { status: "failed", error: { code, message } };
}
