import { isDeepStrictEqual } from "node:util";
import type { FileChange } from "../patch/change.ts";
import { mergeRuns, type SuiteRun, type Timing } from "../runners/runner.ts";
import { type Baseline, runBlind } from "./baseline.ts";
import type { Brief } from "./brief.ts";
import { Harness } from "./harness.ts";
import { type PlannedRun, runsFor } from "./planned-runs.ts";
import { isSettled } from "./reasons.ts";
import { readAddedCode } from "./screen/added-code.ts";
import { screen } from "./screen/index.ts";

interface Started extends PlannedRun {
  readonly run: Promise<SuiteRun>;
  readonly stop: AbortController;
}

/**
 * Runs a patch beside the base. Only the base's run tells for certain which files are tests, so this goes by a guess,
 * and its runs count only where they turn out to be the very ones that the hearing asks for.
 */
export class HeadStart {
  readonly #timing = Promise.withResolvers<Timing>();
  readonly #started: Promise<Started[]>;

  constructor(brief: Brief, changes: readonly FileChange[]) {
    // Whatever goes wrong here goes wrong again in the hearing, which reports it.
    this.#started = this.#start(brief, changes).catch(() => []);
  }

  /** Takes the runs that match the plans, in their order, and ends the others. */
  async claim(plans: readonly PlannedRun[], baseline: Baseline): Promise<(SuiteRun | undefined)[]> {
    this.#timing.resolve(baseline.timing);
    const started = await this.#started;
    const matches = plans.map((plan) => started.find((one) => isDeepStrictEqual(essenceOf(one), essenceOf(plan))));
    for (const one of started) if (!matches.includes(one)) one.stop.abort();
    const runs = await Promise.all(matches.map((one) => one?.run));
    // The hearing would have gone on past a test that takes the runner down on the base too.
    const usable = runs.map((run) => (run?.cutShortBy && baseline.survives(run.cutShortBy.id) ? undefined : run));
    return usable.map((run) => run && { ...run, results: baseline.withBaseIds(run.results) });
  }

  async #start(brief: Brief, changes: readonly FileChange[]): Promise<Started[]> {
    const { base, publicTests } = brief;
    const [baseRun, { rules }] = [mergeRuns([]), publicTests.suite];
    const harness = new Harness(base, rules, baseRun);
    const { findings, outline } = await screen(changes, { ...brief, baseRun, rules, harness }, true);
    if (!outline || isSettled(findings)) return [];
    const started = runsFor(outline).map((plan): Started => {
      const stop = new AbortController();
      const options = { survives: () => false, ...plan.options, retimed: this.#timing.promise, signal: stop.signal };
      const run = runBlind(publicTests, plan.files, options);
      run.catch(() => {});
      return { ...plan, run, stop };
    });
    await readAddedCode(outline.split.source);
    return started;
  }
}

function essenceOf({ files, options }: PlannedRun): unknown {
  return [files.layer, options.watched, new Set(options.harness), options.survives === undefined];
}
