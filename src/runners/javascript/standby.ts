import { availableParallelism } from "node:os";
import { PassThrough } from "node:stream";
import type { Execution } from "../../sandbox/sandbox.ts";
import type { Snapshot } from "../../target/snapshot.ts";
import type { ShimProcess } from "../shim-process.ts";
import { editsBetween, type Launch, type Standby } from "../standby.ts";
import { untilClosedMs } from "../task.ts";
import type { Workshop } from "../workshop.ts";

interface Waiting {
  readonly key: string;
  readonly execution: Promise<Execution>;
  readonly stop: AbortController;
  hand(request: string, launch: Launch): void;
}

function keyOf({ cwd, command, env }: ShimProcess): string {
  return JSON.stringify([cwd, command, env]);
}

/** Node cannot fork, so each process that is used has its successor started at once. */
export class StartedAhead {
  readonly #base: Snapshot;
  readonly #workshop: Workshop;
  readonly #waiting: Waiting[] = [];

  constructor(base: Snapshot, workshop: Workshop) {
    this.#base = base;
    this.#workshop = workshop;
  }

  standbyFor(shim: ShimProcess): Standby {
    return {
      run: async (files, request, launch) => {
        const edits = editsBetween(this.#base, files);
        if (!edits) return undefined;
        return await this.#workshop.inTurn(async () => {
          const process = this.#take(shim);
          const since = performance.now();
          process.hand(JSON.stringify({ ...request, edits }), launch);
          this.#waiting.push(this.#start(shim));
          if (this.#waiting.length > 2 * availableParallelism()) this.#waiting.shift()?.stop.abort();
          return { ...(await process.execution), durationMs: Math.round(performance.now() - since) };
        });
      },
    };
  }

  #take(shim: ShimProcess): Waiting {
    const at = this.#waiting.findIndex(({ key }) => key === keyOf(shim));
    return (at < 0 ? undefined : this.#waiting.splice(at, 1)[0]) ?? this.#start(shim);
  }

  #start(shim: ShimProcess): Waiting {
    const [input, stop] = [new PassThrough(), new AbortController()];
    let taker: Launch | undefined;
    const onReport = (line: string): void => taker?.onReport?.(line);
    const task = { ...shim, input, onReport, signal: stop.signal, timeoutMs: untilClosedMs };
    const execution = this.#workshop.runAtOnce(this.#base, task);
    // One that nobody takes is ended when the workshop closes.
    execution.catch(() => {});
    const hand = (request: string, launch: Launch): void => {
      taker = launch;
      launch.signal?.addEventListener("abort", () => stop.abort());
      if (launch.signal?.aborted) stop.abort();
      launch.onStart?.();
      input.end(request);
    };
    return { key: keyOf(shim), execution, stop, hand };
  }
}
