import { type ChildProcess, spawn } from "node:child_process";
import { constants, openSync } from "node:fs";
import { Socket } from "node:net";
import { createInterface } from "node:readline";
import type { Duplex } from "node:stream";
import { BoundedLog } from "./bounded-log.ts";
import { pipesOnly } from "./descriptors.ts";
import { onLines } from "./lines.ts";
import type { Ending, Execution, Job } from "./sandbox.ts";

const reportLimitBytes = 256 * 1024 * 1024;

/**
 * A child whose output, reports and time are bounded, steered line by line over file descriptor 4.
 * That descriptor is also its lifeline: the scripts on the other side give up when it closes.
 */
export class Supervised {
  readonly pid: number;
  readonly log = new BoundedLog();
  /** Settles with the first cause for ending the job. */
  readonly ended: Promise<Ending>;
  readonly end: (ending: Ending) => void;
  readonly #job: Job;
  readonly #child: ChildProcess;
  readonly #closed: Promise<void>;
  #pipe: { stream: Socket; closed: Promise<void> } | undefined;
  readonly #control: Duplex;
  readonly #lines: AsyncIterator<string>;
  readonly #startedAt = performance.now();
  #exitCode: number | null = null;

  constructor(command: readonly string[], job: Job, options: { cwd: string; env: NodeJS.ProcessEnv }) {
    const [program = "", ...args] = command;
    // Detached, so that Ctrl-C reaches us alone and we end the job in order.
    const child = spawn(program, args, { ...options, detached: true, stdio: pipesOnly(5) });
    this.#job = job;
    this.#child = child;
    this.pid = child.pid ?? Number.NaN;
    this.#control = child.stdio[4] as Duplex;
    this.#lines = createInterface({ input: this.#control }).on("error", ignoreReset)[Symbol.asyncIterator]();
    this.#closed = new Promise((resolve) => child.on("close", () => resolve()));

    let end: (ending: Ending) => void = () => {};
    this.ended = new Promise((resolve) => {
      end = resolve;
    });
    this.end = end;

    child.on("error", (error) => this.log.add(Buffer.from(error.message)));
    for (const stream of child.stdio) stream?.on("error", ignoreReset);
    child.stdin?.end(job.input);
    this.#boundStreams();
    this.#boundTime();
  }

  /** Takes output from a named pipe as well. The child must hold it open already. */
  logFrom(path: string): void {
    const stream = new Socket({ fd: openSync(path, constants.O_RDONLY | constants.O_NONBLOCK), writable: false });
    this.#pipe = { stream, closed: new Promise((resolve) => stream.on("close", () => resolve())) };
    stream.on("error", ignoreReset).on("data", (chunk) => this.#record(chunk));
  }

  /** The next line from the child's scripts, or `undefined` once they are gone. */
  async hear(): Promise<string | undefined> {
    const next = await this.#lines.next().catch(() => undefined);
    return next?.value;
  }

  proceed(): void {
    this.#control.write("\n");
  }

  /** Waits for the command's exit code, or for any other ending. */
  async outcome(): Promise<Ending> {
    void this.hear().then((code) => {
      this.#exitCode = code === undefined ? null : Number(code);
      this.end("exited");
    });
    return await this.ended;
  }

  /** Kills `pid` and waits for the pipes to drain. False if something still holds them. */
  async kill(pid: number): Promise<boolean> {
    try {
      process.kill(pid, "SIGKILL");
    } catch {
      // It has ended by itself.
    }
    const patience = setTimeout(() => {
      for (const stream of [...this.#child.stdio, this.#pipe?.stream]) stream?.destroy();
      this.#child.kill("SIGKILL");
      drained = false;
    }, 10_000);
    let drained = true;
    await Promise.all([this.#closed, this.#pipe?.closed]);
    clearTimeout(patience);
    return drained;
  }

  async execution(leftovers: Pick<Execution, "stragglers" | "leaked">): Promise<Execution> {
    // The last of the output may arrive after the exit code.
    const flooded = this.log.totalBytes > this.#job.limits.outputBytes;
    return {
      command: this.#job.command,
      ending: flooded ? "output_limit" : await this.ended,
      exitCode: this.#exitCode,
      durationMs: Math.round(performance.now() - this.#startedAt),
      log: this.log.toString(),
      ...leftovers,
    };
  }

  #record(chunk: Buffer): void {
    this.log.add(chunk);
    if (this.log.totalBytes > this.#job.limits.outputBytes) this.end("output_limit");
  }

  #boundStreams(): void {
    for (const stream of [this.#child.stdout, this.#child.stderr]) stream?.on("data", (chunk) => this.#record(chunk));
    const reports = this.#child.stdio[3] as Socket;
    onLines(reports, (line) => this.#job.onReport?.(line));
    reports.on("data", () => {
      if (reports.bytesRead <= reportLimitBytes) return;
      this.end("output_limit");
      reports.destroy();
    });
  }

  #boundTime(): void {
    const { limits, signal } = this.#job;
    const timer = setTimeout(() => this.end("timeout"), limits.timeoutMs);
    const stop = (): void => this.end("stopped");
    signal?.addEventListener("abort", stop);
    if (signal?.aborted) stop();
    void this.#closed.then(() => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", stop);
    });
  }
}

/** A killed child resets its pipes; `close` tells us all that we need. */
function ignoreReset(): void {}
