import { existsSync } from "node:fs";
import { availableParallelism } from "node:os";
import pLimit, { type LimitFunction } from "p-limit";
import { directSandbox } from "../../sandbox/direct.ts";
import { openSandbox } from "../../sandbox/open.ts";
import type { Isolation, Sandbox } from "../../sandbox/sandbox.ts";
import { SetupError } from "../../support/errors.ts";
import { Scratch } from "../../support/scratch.ts";
import { limits } from "./limits.ts";
import type { Outcome } from "./outcome.ts";
import { imageFile } from "./places.ts";
import { InterpreterProcess } from "./process.ts";
import type { Request } from "./shim/messages.mts";

/** The operator's to choose, and never a caller's. */
export interface RuntimeSettings {
  /** One snippet at a time, in one small process. */
  readonly oneAtATime?: boolean;
  /** Refuse where there is no sandbox, as a network server must. */
  readonly requireSandbox?: boolean;
  /** Go by Node's permission model alone, even where there is a sandbox. */
  readonly skipSandbox?: boolean;
  /** For one run. */
  readonly timeoutSeconds?: number;
}

export type Run = Pick<Request, "code" | "epilogue" | "stdin" | "traced"> & Partial<Pick<Request, "steps">>;
/** Runs a program in an interpreter that has run nothing else. */
export type Execute = (run: Run) => Promise<Outcome>;

const mostProcesses = 4;

/** Keeps interpreter processes warm until it is closed. */
export class SnippetRuntime {
  readonly memoryBytes: number;
  readonly timeoutSeconds: number;
  readonly skipsSandbox: boolean;
  /** Admits a whole snippet. */
  readonly admit: LimitFunction;
  readonly #settings: RuntimeSettings;
  readonly #turns: LimitFunction;
  readonly #all = new Set<InterpreterProcess>();
  #idle: InterpreterProcess[] = [];
  #place: Promise<{ sandbox: Sandbox; root: string }> | undefined;
  #scratch: Scratch | undefined;
  #isClosed = false;
  #leaked = false;

  constructor(settings: RuntimeSettings = {}) {
    const { oneAtATime, timeoutSeconds = limits.timeoutSeconds } = settings;
    this.#settings = settings;
    this.skipsSandbox = settings.skipSandbox === true && !settings.requireSandbox;
    this.timeoutSeconds = timeoutSeconds;
    this.memoryBytes = oneAtATime ? limits.oneAtATimeMemoryBytes : limits.memoryBytes;
    this.admit = pLimit(oneAtATime ? 1 : Infinity);
    this.#turns = pLimit(oneAtATime ? 1 : Math.min(mostProcesses, availableParallelism()));
  }

  /** Starts a process ahead of need, and says how it is confined. Throws a `SetupError` where none may run. */
  async warm(): Promise<Isolation> {
    const { isolation } = (await this.#open()).sandbox;
    if (this.#all.size === 0) await this.#withProcess((process) => process.ready);
    const files = "none for the snippet; its process reads only the interpreter, by Node's permission model";
    return {
      ...isolation,
      filesystem: isolation.sandbox === "none" ? `no sandbox: ${files}` : `${files}, inside the sandbox`,
      network: `none for the snippet; for its process, ${isolation.network}`,
      limits: ["steps", "time", "output", "memory"],
    };
  }

  /** All the runs of one snippet see the same clock. They reject once `signal` has fired. */
  executor(signal: AbortSignal): Execute {
    const { steps, sleepMs, textBytes: outputBytes } = limits;
    const common = { steps, sleepMs, outputBytes, memoryBytes: this.memoryBytes, nowMs: Date.now() };
    return (run) =>
      this.#withProcess(async (process) => {
        signal.throwIfAborted();
        const end = (): void => process.end();
        signal.addEventListener("abort", end);
        try {
          return await process.run({ ...common, ...run }, this.timeoutSeconds * 1000);
        } finally {
          signal.removeEventListener("abort", end);
          signal.throwIfAborted();
          this.#refuseIfClosed();
        }
      });
  }

  /** True if nothing is left behind. */
  async close(): Promise<boolean> {
    this.#isClosed = true;
    await this.#place?.catch(() => {});
    for (const process of this.#all) process.end();
    await Promise.allSettled([...this.#all].map(({ closed }) => closed));
    return (this.#scratch?.remove() ?? true) && !this.#leaked;
  }

  #withProcess<T>(work: (process: InterpreterProcess) => Promise<T>): Promise<T> {
    return this.#turns(async () => {
      const place = await this.#open();
      this.#idle = this.#idle.filter(({ isUsable }) => isUsable);
      const isFrugal = this.#settings.oneAtATime === true;
      // A small host has no room for a new process beside one that is still dying.
      if (isFrugal && this.#idle.length === 0) await Promise.allSettled([...this.#all].map(({ closed }) => closed));
      this.#refuseIfClosed();
      const process =
        this.#idle.pop() ?? this.#keep(new InterpreterProcess({ ...place, isFrugal, memoryBytes: this.memoryBytes }));
      return await work(process).finally(() => this.#idle.push(process));
    });
  }

  #keep(process: InterpreterProcess): InterpreterProcess {
    this.#all.add(process);
    const forget = (leaked: boolean): void => {
      this.#leaked ||= leaked;
      this.#all.delete(process);
    };
    process.closed.then(
      ({ leaked }) => forget(leaked),
      () => forget(false),
    );
    return process;
  }

  /** A run that closing cut short must not pass for one that timed out. */
  #refuseIfClosed(): void {
    if (this.#isClosed) throw new SetupError("runner_unavailable", "The snippet runtime is closed. Open another.");
  }

  #open(): Promise<{ sandbox: Sandbox; root: string }> {
    this.#refuseIfClosed();
    if (!existsSync(imageFile))
      throw new SetupError("runner_unavailable", `${imageFile} is missing. Run \`npm run build\`, or install again.`);
    this.#scratch ??= new Scratch();
    const scratch = this.#scratch;
    const { requireSandbox } = this.#settings;
    const fallBack = (error: unknown): Sandbox => {
      if (!requireSandbox && error instanceof SetupError) return directSandbox(scratch);
      this.#place = undefined;
      throw error;
    };
    this.#place ??= openSandbox(this.skipsSandbox ? "none" : "bubblewrap", scratch)
      .catch(fallBack)
      .then((sandbox) => ({ sandbox, root: scratch.folder() }));
    return this.#place;
  }
}
