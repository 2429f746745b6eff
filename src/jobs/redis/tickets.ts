import { Queue, type Job as Ticket, Worker } from "bullmq";
import { Redis } from "ioredis";
import { retryStrategy } from "./connection.ts";

export type { Ticket };

/**
 * The BullMQ queue. It hands each ticket to one worker at a time, in the order of their issue, and takes back those of
 * workers that died. A ticket says nothing but the job's id, so a spare one does no harm.
 */
export class Tickets {
  readonly #queue: Queue;
  readonly #url: string;
  #taker: { worker: Worker; connection: Redis } | undefined;

  constructor(name: string, url: string, connection: Redis) {
    this.#url = url;
    this.#queue = new Queue(name, { connection, prefix: "patchwarden:tickets" }).on("error", () => {});
  }

  /** Does nothing for a job that has one. */
  async issue(ids: readonly string[]): Promise<void> {
    const kept = { removeOnComplete: true, removeOnFail: true };
    await this.#queue.addBulk(ids.map((id) => ({ name: "job", data: {}, opts: { jobId: id, ...kept } })));
  }

  async take(token: string, leaseMs: number): Promise<Ticket | undefined> {
    this.#taker ??= await this.#startTaking(leaseMs);
    return await this.#taker.worker.getNextJob(token, { block: false });
  }

  async close(): Promise<void> {
    await this.#taker?.worker.close(true);
    this.#taker?.connection.disconnect();
    await this.#queue.close();
  }

  async #startTaking(leaseMs: number): Promise<{ worker: Worker; connection: Redis }> {
    // BullMQ's workers insist on a connection that waits for Redis to come back.
    const connection = new Redis(this.#url, { maxRetriesPerRequest: null, commandTimeout: 10_000, retryStrategy });
    const worker = new Worker(this.#queue.name, null, {
      ...{ connection: connection.on("error", () => {}), prefix: this.#queue.opts.prefix },
      // The job's record counts its attempts.
      ...{ lockDuration: leaseMs, stalledInterval: Math.ceil(leaseMs / 5), maxStalledCount: Number.MAX_SAFE_INTEGER },
    }).on("error", () => {});
    await worker.startStalledCheckTimer();
    return { worker, connection };
  }
}
