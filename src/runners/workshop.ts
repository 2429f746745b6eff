import { setMaxListeners } from "node:events";
import { availableParallelism } from "node:os";
import { join, relative } from "node:path";
import pLimit, { type LimitFunction } from "p-limit";
import type { Toolchain } from "../environment/environment.ts";
import { imageNode, imageProgram, imagePython } from "../environment/image.ts";
import type { Installation } from "../environment/install/installer.ts";
import type { RunJob } from "../environment/install/site.ts";
import type { Ecosystem } from "../environment/manifests/declared.ts";
import { nodeToolchain } from "../environment/node.ts";
import { pythonToolchain } from "../environment/python.ts";
import type { Execution, ForkedJob, Image, Job, Limits, Nursery, NurseryJob, Sandbox } from "../sandbox/sandbox.ts";
import { once, unique } from "../support/collections.ts";
import { SetupError } from "../support/errors.ts";
import { foldersAbove, isWithin } from "../support/places.ts";
import type { Snapshot } from "../target/snapshot.ts";
import type { Target } from "../target/target.ts";
import { jobFor, type Task, untilClosedMs } from "./task.ts";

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

/** What workshops that differ only in their packages have in common. */
interface Shared {
  readonly closing: AbortController;
  readonly cores: LimitFunction;
  readonly running: Set<Promise<unknown>>;
  readonly tidiers: (() => void)[];
  leaked: boolean;
}

/**
 * Runs commands over snapshots of one project, in the sandbox and with the project's own toolchains.
 * Those never change: a candidate that changes the dependencies gets another workshop, and a suite detected with it.
 */
export class Workshop {
  readonly target: Target;
  readonly limits: Omit<Limits, "timeoutMs">;
  /** Whether test processes may be started ahead. Without a layer of its own, none could be given a candidate safely. */
  readonly keepsWarm: boolean;
  /** Whether a task is kept from the host's files. */
  readonly isolates: boolean;
  /** Set where a container image supplies the toolchains, and those of the host cannot run. */
  readonly image: Image | undefined;
  readonly node: () => Toolchain;
  readonly findPython: () => Toolchain | undefined;
  /** Empty where the project's own environment is used. */
  readonly installations: readonly Installation[];
  readonly #options: WorkshopOptions;
  readonly #shared: Shared;
  readonly #signal: AbortSignal;

  constructor(options: WorkshopOptions, installations: readonly Installation[] = [], shared?: Shared) {
    const cores = pLimit(availableParallelism());
    this.#shared = shared ?? { closing: new AbortController(), cores, running: new Set(), tidiers: [], leaked: false };
    this.installations = installations;
    this.#options = options;
    this.target = options.target;
    this.limits = options.limits;
    this.keepsWarm = !options.cold && options.sandbox.openNursery !== undefined;
    this.isolates = options.sandbox.isolation.sandbox !== "none";
    const { image } = options.sandbox;
    this.image = image;
    this.node = once(
      () => this.installed("node") ?? (image ? imageNode(image, options.target) : nodeToolchain(options.target)),
    );
    this.findPython = once(
      () =>
        this.installed("python") ??
        (image ? imagePython(image, options.python) : pythonToolchain(options.target, options.python)),
    );
    this.#signal = AbortSignal.any([options.signal, this.#shared.closing.signal]);
    setMaxListeners(0, this.#signal);
  }

  /** The same workshop with these packages. Closing either closes both. */
  with(installations: readonly Installation[]): Workshop {
    return new Workshop(this.#options, installations, this.#shared);
  }

  installed(ecosystem: Ecosystem): Toolchain | undefined {
    return this.installations.find((one) => one.ecosystem === ecosystem)?.toolchain;
  }

  /** Where on the host a path of the project lies. An installed `node_modules` is in the cache. */
  hostPathOf(path: string): string {
    const inside = join(this.target.folder, path);
    const mounts = this.installations.flatMap(({ toolchain }) => toolchain.mounts ?? []);
    const mount = mounts.find((one) => isWithin(inside, one.path));
    return mount ? join(mount.source, relative(mount.path, inside)) : inside;
  }

  python(): Toolchain {
    const python = this.findPython();
    if (python) return python;
    if (this.image) return imageProgram(this.image, "python3");
    throw new SetupError(
      "runner_unavailable",
      "No Python was found. Install one, activate a virtualenv, or pass --python.",
    );
  }

  /** Those that this machine has. */
  toolchains(): Toolchain[] {
    const installed = this.installations.map(({ toolchain }) => toolchain);
    return unique([this.findPython() ?? [], this.node(), installed].flat());
  }

  /** Waits for a free core, so that timeouts measure the tests and not the queue. */
  inTurn<T>(work: () => Promise<T>): Promise<T> {
    return this.#shared.cores(work);
  }

  run(files: Snapshot, task: Task): Promise<Execution> {
    return this.inTurn(() => this.runAtOnce(files, task));
  }

  /** For a command that mostly waits, such as a coding agent. Rejects once the whole run is cancelled. */
  async runAtOnce(files: Snapshot, task: Task): Promise<Execution> {
    this.#signal.throwIfAborted();
    task.onStart?.();
    return await this.runJob(jobFor(this.target, files, task), task.timeoutMs);
  }

  /** For an installer, whose jobs are not over the project. */
  readonly runJob: RunJob = async (job, timeoutMs) => {
    this.#signal.throwIfAborted();
    const execution = await this.#track(this.#options.sandbox.run(this.#confine(job, timeoutMs)));
    this.#signal.throwIfAborted();
    return execution;
  };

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
    const job = this.#confine(jobFor(this.target, files, task), untilClosedMs);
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

  /** For clearing up, once the workshop is closed and nothing runs any more. */
  onClose(tidy: () => void): void {
    this.#shared.tidiers.push(tidy);
  }

  /** Ends whatever still runs. True if no process outlived its sandbox. */
  async close(): Promise<boolean> {
    this.#shared.closing.abort();
    await Promise.allSettled(this.#shared.running);
    for (const tidy of this.#shared.tidiers.splice(0)) tidy();
    return !this.#shared.leaked;
  }

  async #track(running: Promise<Execution>): Promise<Execution> {
    this.#shared.running.add(running);
    const execution = await running.finally(() => this.#shared.running.delete(running));
    this.#shared.leaked ||= execution.leaked;
    return execution;
  }

  #confine(job: Omit<Job, "limits">, timeoutMs: number): Job {
    return {
      ...job,
      concealed: [...job.concealed, ...this.#options.concealed],
      limits: { ...this.limits, timeoutMs },
      signal: job.signal ? AbortSignal.any([job.signal, this.#signal]) : this.#signal,
    };
  }
}
