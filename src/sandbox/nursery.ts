import { close, openSync } from "node:fs";
import { PassThrough } from "node:stream";
import { isWithin } from "../support/places.ts";
import { Bounds } from "./bounds.ts";
import { mountsOf } from "./extra-mounts.ts";
import { taskLimit } from "./launch.ts";
import { bareRoot } from "./mounts.ts";
import { openPipe } from "./pipes.ts";
import type { Execution, ForkedJob, Job, Nursery, NurseryJob, Server } from "./sandbox.ts";
import { Watchdog } from "./watchdog.ts";

/** Runs the server's job. `onStart` is given the path of its sandbox's `/proc`. */
export type Host = (job: Job, onStart: (proc: string) => void) => Promise<Execution>;

const startUpMs = 60_000;

interface Fork {
  readonly id: number;
  /** As the server's sandbox numbers it. */
  readonly pid: number;
  /** Its input, its output and its reports, as it numbers them. */
  readonly descriptors: readonly number[];
  /** Settles once every process of the fork is dead. */
  readonly exit: Promise<number | null>;
}

/**
 * Our side of a fork server. It reads `job.input`, the limits, `job.finalInput`, and then one order to a line: `fork` or `kill ID`.
 * It answers on file descriptor 3: `ready GREETING`, `born ID PID IN OUT REPORTS` and `died ID EXIT_CODE`.
 */
export class ForkingServer implements Server {
  readonly ready: Promise<Nursery | undefined>;
  readonly closed: Promise<Execution>;
  readonly #job: Job;
  readonly #orders = new PassThrough();
  readonly #births: ((fork: Fork | undefined) => void)[] = [];
  readonly #deaths = new Map<number, (exitCode: number | null) => void>();
  /** Forked ahead, so that no job waits for its namespaces. */
  #spare: Promise<Fork | undefined> | undefined;
  #proc = "";
  #isClosed = false;

  constructor(host: Host, job: NurseryJob, width: number) {
    const { promise, resolve } = Promise.withResolvers<string | undefined>();
    const { limits } = job;
    this.#job = job;
    this.ready = promise.then((greeting) =>
      greeting === undefined ? undefined : { greeting, run: (one) => this.#run(one) },
    );
    // What one fork wrote to a mount, the next would see.
    const mounts = mountsOf(job).map((mount) => ({ ...mount, mode: "read-only" as const }));
    const inProject = mounts.map(({ path }) => path).filter((path) => isWithin(path, job.root));
    const confinement = { root: job.root, bareRoot, inProject, diskBytes: limits.diskBytes, tasks: taskLimit(limits) };
    this.#orders.write(`${job.input}\n${JSON.stringify(confinement)}\n`);
    // Room for every fork at its own limit, so that a greedy one is stopped alone.
    const room = { memoryBytes: limits.memoryBytes * (width + 2), processes: limits.processes * 8 * (width + 2) };
    const onReport = (line: string): void => (line.startsWith("ready ") ? resolve(line.slice(6)) : this.#hear(line));
    // A library that never finishes loading must not hold up the run, which can go on cold.
    const tooSlow = new AbortController();
    void job.finalInput.then((line) => {
      this.#orders.write(`${line}\n`);
      const patience = setTimeout(() => tooSlow.abort(), startUpMs);
      void promise.then(() => clearTimeout(patience));
    });
    const signal = AbortSignal.any([tooSlow.signal, job.signal ?? []].flat());
    this.closed = host(
      { ...job, mounts, input: this.#orders, onReport, signal, limits: { ...limits, ...room } },
      (proc) => {
        this.#proc = proc;
      },
    ).finally(() => {
      this.#isClosed = true;
      resolve(undefined);
      for (const birth of this.#births.splice(0)) birth(undefined);
      for (const death of this.#deaths.values()) death(null);
    });
  }

  async #run(job: ForkedJob): Promise<Execution | undefined> {
    const next = this.#spare ?? this.#fork();
    this.#spare = this.#fork();
    const fork = await next;
    if (!fork) return undefined;
    const execution = await this.#supervise(fork, job).catch(() => undefined);
    return this.#isClosed ? undefined : execution;
  }

  #fork(): Promise<Fork | undefined> {
    if (this.#isClosed) return Promise.resolve(undefined);
    this.#orders.write("fork\n");
    return new Promise((resolve) => this.#births.push(resolve));
  }

  #hear(line: string): void {
    const [word, ...numbers] = line.split(" ");
    const [id = 0, number = 0, ...descriptors] = numbers.map((text) => Number.parseInt(text, 10));
    if (word === "born") {
      const { promise: exit, resolve } = Promise.withResolvers<number | null>();
      this.#deaths.set(id, resolve);
      this.#births.shift()?.({ id, pid: number, descriptors, exit });
    } else if (this.#deaths.has(id)) {
      this.#deaths.get(id)?.(number);
      this.#deaths.delete(id);
    } else {
      // It died in setting up its namespaces, as every other would.
      this.#isClosed = true;
      this.#births.shift()?.(undefined);
    }
  }

  async #supervise({ id, pid, descriptors, exit }: Fork, job: ForkedJob): Promise<Execution> {
    const own = `${this.#proc}/${pid}`;
    const pathOf = (at: number): string => `${own}/fd/${descriptors[at]}`;
    const [input, output, reports] = [
      openPipe(pathOf(0), "write"),
      openPipe(pathOf(1), "read"),
      openPipe(pathOf(2), "read"),
    ];
    // Held, so that it can be measured once more after the fork has gone.
    const disk = openSync(`${own}/root/tmp`, "r");
    const limits = { ...this.#job.limits, timeoutMs: job.timeoutMs };
    const bounds = new Bounds({ ...job, command: this.#job.command, limits });
    bounds.takeOutput(output.stream);
    bounds.takeReports(reports.stream);
    input.stream.write(`${job.input}\n`, () => input.stream.destroy());
    void exit.then(() => bounds.end("exited"));

    const watchdog = new Watchdog(
      { proc: `${own}/root/proc`, disk: `/proc/self/fd/${disk}/.`, ownProcesses: 1 },
      limits,
    );
    const ending = await watchdog.watch(bounds);
    const wasBusy = ending !== "exited" && watchdog.isBusy();
    const lateHit = watchdog.lateHit(ending);
    close(disk, () => {});
    if (ending !== "exited") this.#orders.write(`kill ${id}\n`);
    const [exitCode] = await Promise.all([exit, output.closed, reports.closed]);
    const execution = await bounds.execution({ exitCode, stragglers: [], leaked: false, wasBusy });
    return { ...execution, ...(lateHit && { ending: lateHit }), isForked: true };
  }
}
