import type { FileChange } from "../../patch/change.ts";
import { hunksOf } from "../../patch/hunks.ts";
import type { TestResult } from "../../runners/runner.ts";
import { remembered, times } from "../../support/collections.ts";
import type { Baseline } from "../baseline.ts";
import type { Coverage } from "../coverage.ts";
import { inventoryOf, isPassingTest, quickestOf } from "../judge/inventory.ts";

const mostProven = 8;
const [coldRuns, warmRuns] = [3, 7];

/** The base's passing tests that are likeliest to fail under a wrong candidate. */
export class Witnesses {
  readonly #baseline: Baseline;
  readonly #rejections = new Map<string, number>();
  readonly #unsteady = new Set<string>();

  constructor(baseline: Baseline) {
    this.#baseline = baseline;
  }

  /** Whether this result, if it is borne out, rejects the candidate. */
  readonly accuses = ({ id, outcome }: TestResult): boolean =>
    outcome === "failed" && this.#mayTestify(this.#baseline.inventory.get(id));

  /** Those that rejected earlier candidates, the busiest first. */
  get proven(): TestResult[] {
    const ids = [...this.#rejections].sort(([, a], [, b]) => b - a).slice(0, mostProven);
    return ids.flatMap(([id]) => this.#baseline.inventory.get(id) ?? []);
  }

  get all(): TestResult[] {
    return this.#baseline.run.results.filter((test) => this.#mayTestify(test));
  }

  credit({ id }: TestResult): void {
    this.#rejections.set(id, (this.#rejections.get(id) ?? 0) + 1);
  }

  /** Those that run the changed lines, the quickest first, as far as a tenth of the suite's time goes. */
  covering(changes: readonly FileChange[], coverage: Coverage): TestResult[] {
    // The lines around a hunk stand in for one that only adds, and for a statement that is reported at its other end.
    const touched = changes.flatMap((change) =>
      hunksOf(change).flatMap(({ oldStart, oldLines }) =>
        times(oldLines + 2, (at) => ({ path: change.path, line: oldStart - 1 + at })),
      ),
    );
    const tests = coverage.tests
      .filter(
        ({ test, lines }) => this.#mayTestify(test) && touched.some(({ path, line }) => lines.get(path)?.has(line)),
      )
      .map(({ test }) => test);
    return quickestOf(tests, this.#baseline.durationMs / 10);
  }

  /** Whether the test passes on the base by itself, every time. Each is looked at once. */
  readonly isSteady = remembered(async (id: string): Promise<boolean> => {
    const baseline = this.#baseline;
    const test = baseline.inventory.get(id);
    if (!test) return false;
    const options = { selection: baseline.select([test]), glance: true };
    const runs = times(coldRuns + warmRuns, (at) =>
      baseline.runOn(baseline.base, { ...options, warm: at < coldRuns ? undefined : true }),
    );
    const isSteady = (await Promise.all(runs)).every((run) => isPassingTest(inventoryOf(run).get(id)));
    if (!isSteady) this.#unsteady.add(test.unit);
    return isSteady;
  });

  #mayTestify(onBase: TestResult | undefined): boolean {
    const unit = onBase?.unit ?? "";
    return isPassingTest(onBase) && !this.#baseline.flaky.has(unit) && !this.#unsteady.has(unit);
  }
}
