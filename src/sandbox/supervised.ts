import { type ChildProcess, spawn } from "node:child_process";
import type { Socket } from "node:net";
import { createInterface } from "node:readline";
import type { Duplex } from "node:stream";
import { Bounds } from "./bounds.ts";
import { pipesOnly } from "./descriptors.ts";
import { ignoreReset, openPipe, type Pipe } from "./pipes.ts";
import type { Ending, Execution, Job } from "./sandbox.ts";

const drainMs = 10_000;

/**
 * A child within bounds, steered line by line over file descriptor 4.
 * That descriptor is also its lifeline: the scripts on the other side give up when it closes.
 */
export class Supervised {
  readonly pid: number;
  readonly bounds: Bounds;
  readonly #child: ChildProcess;
  readonly #closed: Promise<void>;
  #pipe: Pipe | undefined;
  readonly #control: Duplex;
  readonly #lines: AsyncIterator<string>;
  #exitCode: number | null = null;

  constructor(command: readonly string[], job: Job, options: { cwd: string; env: NodeJS.ProcessEnv }) {
    const [program = "", ...args] = command;
    // Detached, so that Ctrl-C reaches us alone and we end the job in order.
    const child = spawn(program, args, { ...options, detached: true, stdio: pipesOnly(5) });
    this.#child = child;
    this.pid = child.pid ?? Number.NaN;
    this.bounds = new Bounds(job);
    this.#control = child.stdio[4] as Duplex;
    this.#lines = createInterface({ input: this.#control }).on("error", ignoreReset)[Symbol.asyncIterator]();
    this.#closed = new Promise((resolve) => child.on("close", () => resolve()));

    child.on("error", (error) => this.bounds.log.add(Buffer.from(error.message)));
    for (const stream of child.stdio) stream?.on("error", ignoreReset);
    if (typeof job.input === "object" && child.stdin) job.input.pipe(child.stdin);
    else child.stdin?.end(job.input);
    for (const stream of [child.stdout, child.stderr]) if (stream) this.bounds.takeOutput(stream);
    this.bounds.takeReports(child.stdio[3] as Socket);
  }

  /** Takes output from a named pipe as well. */
  logFrom(path: string): void {
    this.#pipe = openPipe(path, "read");
    this.bounds.takeOutput(this.#pipe.stream);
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
      this.bounds.end("exited");
    });
    return await this.bounds.ended;
  }

  /** Kills `pid` and waits for the pipes to drain. False if something still holds them. */
  async kill(pid: number): Promise<boolean> {
    this.bounds.end("stopped");
    try {
      process.kill(pid, "SIGKILL");
    } catch {
      // It has ended by itself.
    }
    const patience = setTimeout(() => {
      for (const stream of [...this.#child.stdio, this.#pipe?.stream]) stream?.destroy();
      this.#child.kill("SIGKILL");
      drained = false;
    }, drainMs);
    let drained = true;
    await Promise.all([this.#closed, this.#pipe?.closed]);
    clearTimeout(patience);
    return drained;
  }

  execution(leftovers: Pick<Execution, "stragglers" | "leaked" | "wasBusy">): Promise<Execution> {
    return this.bounds.execution({ exitCode: this.#exitCode, ...leftovers });
  }
}
