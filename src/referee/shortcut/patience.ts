import type { SuiteRun } from "../../runners/runner.ts";
import type { Baseline } from "../baseline.ts";

/** How long each test may take before a candidate is taken to loop in it. */
export class Patience {
  readonly #baseline: Baseline;
  /** For tests that have been seen to run to their end. */
  readonly #durationsMs = new Map<string, number>();
  #slowestMs = 0;

  constructor(baseline: Baseline) {
    this.#baseline = baseline;
    this.learn(baseline.run);
  }

  learn({ results }: SuiteRun): void {
    for (const { id, kind, outcome, durationMs } of results) {
      if (kind !== "test" || outcome !== "passed") continue;
      this.#durationsMs.set(id, Math.max(durationMs, this.#durationsMs.get(id) ?? 0));
      this.#slowestMs = Math.max(durationMs, this.#slowestMs);
    }
  }

  /** A failing test may have stopped before its slow part, so it gets longer. The user's own `--timeout` stands. */
  readonly beforeRejecting = (id: string): number => {
    const { inventory, set } = this.#baseline;
    const [known, onBase] = [this.#durationsMs.get(id), inventory.get(id)];
    if (set.timeoutMs || onBase?.kind !== "test") return Infinity;
    return known === undefined ? 5000 + 20 * onBase.durationMs + 2 * this.#slowestMs : 2000 + 20 * known;
  };

  /** A search loses little by passing over an edit, and much by waiting for each that loops. */
  readonly beforePassingOver = (id: string): number => {
    const onBase = this.#baseline.inventory.get(id);
    if (onBase?.kind !== "test") return 3000;
    const ownMs = Math.max(onBase.interruption ? 0 : onBase.durationMs, this.#durationsMs.get(id) ?? 0);
    return 150 + 5 * ownMs + Math.min(500, 5 * this.#slowestMs);
  };
}

/** Whether the run was cut off while it computed. One that was waiting may be an honest fix that sleeps. */
export function wasSpinning({ cutShortBy: test }: SuiteRun): boolean {
  return test?.interruption === "timeout" && test.kind === "test" && test.wasBusy === true;
}
