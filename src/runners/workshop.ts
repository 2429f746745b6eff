import { setMaxListeners } from "node:events";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import pLimit from "p-limit";
import { environmentOf, type Toolchain } from "../environment/environment.ts";
import { nodeToolchain } from "../environment/node.ts";
import { pythonToolchain } from "../environment/python.ts";
import type { Execution, Job, Limits, Sandbox } from "../sandbox/sandbox.ts";
import { once } from "../support/collections.ts";
import { SetupError } from "../support/errors.ts";
import { packageRoot } from "../support/places.ts";
import type { Snapshot } from "../target/snapshot.ts";
import type { Target } from "../target/target.ts";

export interface Task extends Pick<Job, "command" | "input" | "network" | "signal" | "onReport" | "harvest"> {
  readonly toolchains: readonly Toolchain[];
  readonly timeoutMs: number;
  /** Below the project's folder. */
  readonly cwd?: string;
  readonly env?: Readonly<Record<string, string>>;
  readonly readable?: readonly string[];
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
}

/** Shims always run from the build, since they run outside this process. */
export function shimFolder(runner: string): string {
  return join(packageRoot, "dist", "runners", runner, "shim");
}

/** Runs commands over snapshots of one project, in the sandbox and with the project's own toolchains. */
export class Workshop {
  readonly target: Target;
  readonly limits: Omit<Limits, "timeoutMs">;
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

  /** Waits for a free core, so that timeouts measure the tests and not the queue. */
  run(files: Snapshot, task: Task): Promise<Execution> {
    return this.#cores(() => this.runAtOnce(files, task));
  }

  /** For a command that mostly waits, such as a coding agent. Rejects once the whole run is cancelled. */
  async runAtOnce(files: Snapshot, task: Task): Promise<Execution> {
    this.#signal.throwIfAborted();
    task.onStart?.();
    const running = this.#options.sandbox.run(this.#jobFor(files, task));
    this.#running.add(running);
    const execution = await running.finally(() => this.#running.delete(running));
    this.#leaked ||= execution.leaked;
    this.#signal.throwIfAborted();
    return execution;
  }

  /** Ends whatever still runs. True if no process outlived its sandbox. */
  async close(): Promise<boolean> {
    this.#closing.abort();
    await Promise.allSettled(this.#running);
    return !this.#leaked;
  }

  #jobFor(files: Snapshot, task: Task): Job {
    const { env, readable, concealed } = environmentOf(task.toolchains);
    return {
      ...task,
      root: this.target.repository.top,
      layer: this.target.layerFor(files),
      cwd: join(this.target.folder, task.cwd ?? ""),
      env: { ...env, ...task.env },
      readable: [...readable, ...(task.readable ?? [])],
      concealed: [...concealed, ...this.#options.concealed],
      limits: { ...this.limits, timeoutMs: task.timeoutMs },
      signal: task.signal ? AbortSignal.any([task.signal, this.#signal]) : this.#signal,
    };
  }
}
