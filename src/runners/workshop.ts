import { setMaxListeners } from "node:events";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import pLimit from "p-limit";
import { environmentOf, type Toolchain } from "../environment/environment.ts";
import { nodeToolchain } from "../environment/node.ts";
import { pythonToolchain } from "../environment/python.ts";
import type { Execution, ForkedJob, Job, Layer, Limits, Nursery, NurseryJob, Sandbox } from "../sandbox/sandbox.ts";
import { once, unique } from "../support/collections.ts";
import { SetupError } from "../support/errors.ts";
import { foldersAbove, packageRoot } from "../support/places.ts";
import type { Snapshot } from "../target/snapshot.ts";
import type { Target } from "../target/target.ts";

export interface Task extends Pick<Job, "command" | "input" | "network" | "signal" | "onReport" | "harvest"> {
  readonly toolchains: readonly Toolchain[];
  readonly timeoutMs: number;
  /** Below the project's folder. */
  readonly cwd?: string;
  readonly env?: Readonly<Record<string, string>>;
  readonly readable?: readonly string[];
  /** Files to lay over the project that are no part of it, such as caches. */
  readonly overlay?: Layer;
  /** Called when the task's turn has come. */
  readonly onStart?: () => void;
}

export interface WorkshopOptions {
  readonly target: Target;
  readonly sandbox: Sandbox;
  readonly limits: Omit<Limits, "timeoutMs">;
  /** Host paths that no task may see. */
  readonly concealed: readonly string[];
  readonly python?: string;
  readonly signal: AbortSignal;
  /** Start every test process afresh, and take no short cut to a rejection. */
  readonly cold?: boolean;
}

/** The time limit of a process that waits for work. A timer takes no more. */
export const untilClosedMs = 2 ** 31 - 1;

/** Shims always run from the build, since they run outside this process. */
export function shimFolder(runner: string): string {
  return join(packageRoot, "dist", "runners", runner, "shim");
}

/** Runs commands over snapshots of one project, in the sandbox and with the project's own toolchains. */
export class Workshop {
  readonly target: Target;
  readonly limits: Omit<Limits, "timeoutMs">;
  /** Whether test processes may be started ahead. Without a layer of its own, none could be given a candidate safely. */
  readonly keepsWarm: boolean;
  readonly node: () => Toolchain;
  readonly findPython: () => Toolchain | undefined;
  readonly #options: WorkshopOptions;
  readonly #closing = new AbortController();
  readonly #signal: AbortSignal;
  readonly #cores = pLimit(availableParallelism());
  readonly #running = new Set<Promise<unknown>>();
  #leaked = false;

  constructor(options: WorkshopOptions) {
    this.#options = options;
    this.target = options.target;
    this.limits = options.limits;
    this.keepsWarm = !options.cold && options.sandbox.openNursery !== undefined;
    this.node = once(() => nodeToolchain(options.target));
    this.findPython = once(() => pythonToolchain(options.target, options.python));
    this.#signal = AbortSignal.any([options.signal, this.#closing.signal]);
    setMaxListeners(0, this.#signal);
  }

  python(): Toolchain {
    const python = this.findPython();
    if (python) return python;
    throw new SetupError(
      "runner_unavailable",
      "No Python was found. Install one, activate a virtualenv, or pass --python.",
    );
  }

  /** Those that this machine has. */
  toolchains(): Toolchain[] {
    return [this.findPython() ?? [], this.node()].flat();
  }

  /** Waits for a free core, so that timeouts measure the tests and not the queue. */
  inTurn<T>(work: () => Promise<T>): Promise<T> {
    return this.#cores(work);
  }

  run(files: Snapshot, task: Task): Promise<Execution> {
    return this.inTurn(() => this.runAtOnce(files, task));
  }

  /** For a command that mostly waits, such as a coding agent. Rejects once the whole run is cancelled. */
  async runAtOnce(files: Snapshot, task: Task): Promise<Execution> {
    this.#signal.throwIfAborted();
    task.onStart?.();
    const execution = await this.#track(this.#options.sandbox.run(this.#jobFor(files, task)));
    this.#signal.throwIfAborted();
    return execution;
  }

  /** The server stays up until the workshop closes. */
  async openNursery(
    files: Snapshot,
    {
      input,
      finalInput,
      folders,
      ...task
    }: Omit<Task, "timeoutMs"> & Pick<NurseryJob, "input" | "finalInput" | "folders">,
  ): Promise<Nursery | undefined> {
    this.#signal.throwIfAborted();
    const job = this.#jobFor(files, { ...task, timeoutMs: untilClosedMs });
    const fromTop = folders.map((folder) => join(this.target.repository.prefix, folder));
    const all = unique([...fromTop, ...fromTop.flatMap(foldersAbove)]).sort();
    const server = this.#options.sandbox.openNursery?.(
      { ...job, input, finalInput, folders: all },
      availableParallelism(),
    );
    if (server) this.#track(server.closed).catch(() => {});
    return await server?.ready;
  }

  runForked(nursery: Nursery, job: ForkedJob & Pick<Task, "onStart">): Promise<Execution | undefined> {
    return this.inTurn(async () => {
      job.onStart?.();
      const execution = await nursery.run(job);
      this.#signal.throwIfAborted();
      return execution;
    });
  }

  /** Ends whatever still runs. True if no process outlived its sandbox. */
  async close(): Promise<boolean> {
    this.#closing.abort();
    await Promise.allSettled(this.#running);
    return !this.#leaked;
  }

  async #track(running: Promise<Execution>): Promise<Execution> {
    this.#running.add(running);
    const execution = await running.finally(() => this.#running.delete(running));
    this.#leaked ||= execution.leaked;
    return execution;
  }

  #jobFor(files: Snapshot, task: Task): Job {
    const { env, readable, concealed } = environmentOf(task.toolchains);
    const overlay = [...(task.overlay ?? [])].map(
      ([path, state]) => [this.target.repository.prefix + path, state] as const,
    );
    return {
      ...task,
      root: this.target.repository.top,
      layer: new Map([...this.target.layerFor(files), ...overlay]),
      cwd: join(this.target.folder, task.cwd ?? ""),
      env: { ...env, ...task.env },
      readable: [...readable, ...(task.readable ?? [])],
      concealed: [...concealed, ...this.#options.concealed],
      limits: { ...this.limits, timeoutMs: task.timeoutMs },
      signal: task.signal ? AbortSignal.any([task.signal, this.#signal]) : this.#signal,
    };
  }
}
