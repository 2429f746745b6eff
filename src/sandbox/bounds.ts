import type { Socket } from "node:net";
import type { Readable } from "node:stream";
import { mebibyte } from "../support/units.ts";
import { BoundedLog } from "./bounded-log.ts";
import { onLines } from "./lines.ts";
import type { Ending, Execution, Job } from "./sandbox.ts";

const reportLimitBytes = 256 * mebibyte;

export type BoundedJob = Pick<Job, "command" | "limits" | "signal" | "onReport">;

/** Holds one job to its limits on time, output and reports, however its process was started. */
export class Bounds {
  readonly log = new BoundedLog();
  /** Settles with the first cause for ending the job. */
  readonly ended: Promise<Ending>;
  readonly end: (ending: Ending) => void;
  readonly #job: BoundedJob;
  readonly #startedAt = performance.now();

  constructor(job: BoundedJob) {
    const { promise, resolve } = Promise.withResolvers<Ending>();
    this.#job = job;
    this.ended = promise;
    this.end = resolve;
    const { limits, signal } = job;
    const timer = setTimeout(() => resolve("timeout"), limits.timeoutMs);
    const stop = (): void => resolve("stopped");
    signal?.addEventListener("abort", stop);
    if (signal?.aborted) stop();
    void promise.then(() => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", stop);
    });
  }

  takeOutput(stream: Readable): void {
    stream.on("data", (chunk: Buffer) => {
      this.log.add(chunk);
      if (this.#isFlooded) this.end("output_limit");
    });
  }

  takeReports(stream: Socket): void {
    onLines(stream, (line) => this.#job.onReport?.(line));
    stream.on("data", () => {
      if (stream.bytesRead <= reportLimitBytes) return;
      this.end("output_limit");
      stream.destroy();
    });
  }

  async execution(found: Pick<Execution, "exitCode" | "stragglers" | "leaked" | "wasBusy">): Promise<Execution> {
    return {
      command: this.#job.command,
      // The last of the output may arrive after the exit code.
      ending: this.#isFlooded ? "output_limit" : await this.ended,
      durationMs: Math.round(performance.now() - this.#startedAt),
      log: this.log.toString(),
      ...found,
    };
  }

  get #isFlooded(): boolean {
    return this.log.totalBytes > this.#job.limits.outputBytes;
  }
}
