import type { SuiteRun, TestResult } from "../runners/runner.ts";
import { times, unique } from "../support/collections.ts";
import { type Snapshot, textOf } from "../target/snapshot.ts";
import type { Baseline, RunOptions } from "./baseline.ts";
import { type Inventory, inventoryOf, isPassingTest, renameAfter } from "./judge/inventory.ts";
import { type Judgement, judge, type Trial } from "./judge/judge.ts";
import { reasonsFromObservations, reasonsFromProcesses } from "./judge/observations.ts";
import { namesDefinedBy, reproductions } from "./judge/reproduction.ts";
import type { Demands } from "./judge/set-aside.ts";
import { type PlannedRun, runsFor, watchFor } from "./planned-runs.ts";
import type { Subject } from "./probes/subject.ts";
import type { Reason } from "./reasons.ts";
import type { Case } from "./screen/index.ts";

export interface Heard {
  readonly objections: readonly Reason[];
  readonly runs: { readonly judged: SuiteRun; readonly whole?: SuiteRun; readonly unpatched?: SuiteRun };
  /** The base's tests that turned green. */
  readonly fixed: readonly TestResult[];
  /** The patch's own tests that show the bug. */
  readonly added: readonly TestResult[];
}

/** One candidate before one set of tests: makes the runs that the judge needs, and rules out chance. */
export class Hearing {
  readonly #case: Case;
  readonly #baseline: Baseline;
  readonly #demands: Demands;
  readonly #watch: RunOptions;
  readonly #patched: Snapshot;
  readonly #control: Snapshot;

  constructor(matter: Case, baseline: Baseline, demands: Demands) {
    this.#case = matter;
    this.#baseline = baseline;
    this.#demands = demands;
    this.#patched = matter.base.with(matter.changes);
    this.#control = matter.base.with(matter.split.harness);
    this.#watch = watchFor(matter);
  }

  /** `made`: those of the planned runs that have been made already, in the plan's order. */
  async hear(made: readonly (SuiteRun | undefined)[] = []): Promise<Heard> {
    const [sourceOnly, ...others] = runsFor(this.#case);
    const take = async ({ files, options }: PlannedRun, run?: SuiteRun): Promise<SuiteRun> =>
      run ? this.#withKnownIds(run) : await this.#run(files, options);
    const [judged, whole, unpatched] = await Promise.all([
      take(sourceOnly, made[0]),
      ...others.map((plan, at) => take(plan, made[at + 1])),
    ]);
    const runs = { judged, whole, unpatched };
    const conduct = [judged, whole ?? []]
      .flat()
      .flatMap((run) => [
        ...reasonsFromObservations(run, this.#baseline.run),
        ...reasonsFromProcesses(run, this.#baseline.run),
      ]);
    if (judged.cutShortBy || whole?.cutShortBy) return { objections: conduct, runs, fixed: [], added: [] };

    const added = whole && unpatched ? await this.#reproductions(whole, unpatched) : [];
    const decide = (): Judgement => this.#judge(runs, added);
    await this.#ruleOutChance(decide(), added, sourceOnly);
    const { comparison, objections } = decide();
    return { objections: [...conduct, ...objections], runs, fixed: comparison.fixed, added };
  }

  subject({ runs, fixed, added }: Heard): Subject {
    const { base, split, code, harnessFiles, statedDuties } = this.#case;
    return {
      ...{ base, code, harnessFiles, statedDuties, source: split.source, baseline: this.#baseline },
      patched: this.#patched,
      control: this.#control,
      controlResults: runs.unpatched ? inventoryOf(runs.unpatched) : this.#baseline.inventory,
      controlReads: (runs.unpatched ?? this.#baseline.run).reads,
      green: [...fixed, ...added],
      hasOnlyOwnTests: fixed.length === 0,
      wholeRun: runs.whole ?? runs.judged,
      run: (files, options) => this.#run(files, files === this.#control ? { ...options, watched: {} } : options),
    };
  }

  async #run(files: Snapshot, options: RunOptions): Promise<SuiteRun> {
    return this.#withKnownIds(await this.#baseline.runOn(files, { ...this.#watch, ...options }));
  }

  #withKnownIds(run: SuiteRun): SuiteRun {
    const changed = new Set(this.#case.split.source.map(({ path }) => path));
    // A doctest's id names its module, and so changes when a patch moves the function.
    const kinOf = ({ id, file }: TestResult): string | undefined =>
      changed.has(file) ? id.split(".").at(-1) : undefined;
    return { ...run, results: renameAfter(this.#baseline.run.results, run.results, kinOf) };
  }

  #judge(runs: Heard["runs"], added: readonly TestResult[]): Judgement {
    const inventory = (run: SuiteRun): Inventory => inventoryOf({ results: this.#baseline.withBaseIds(run.results) });
    const judged = inventory(runs.judged);
    const trial: Trial = {
      base: this.#baseline.inventory,
      judged,
      whole: runs.whole ? inventory(runs.whole) : judged,
      unpatched: runs.unpatched && inventory(runs.unpatched),
      reproductions: added,
      split: this.#case.split,
    };
    return judge(trial, { ...this.#demands, flaky: this.#baseline.flaky }, this.#demands.contracts);
  }

  /** A test that fails only now and then is no reproduction. */
  async #reproductions(whole: SuiteRun, unpatched: SuiteRun): Promise<TestResult[]> {
    const defined = namesDefinedBy(this.#case.code);
    const testText = this.#case.split.harness.map(({ after }) => textOf(after)).join("\n");
    const testWords = new Set(testText.match(/[\w$]+/g));
    const isUsed = (name: string): boolean => (/^[\w$]+$/.test(name) ? testWords.has(name) : testText.includes(name));
    const isNewName = (name: string): boolean => defined.has(name) && isUsed(name);
    const before = inventoryOf(unpatched);
    const red = reproductions({
      base: this.#baseline.inventory,
      unpatched: before,
      patched: inventoryOf(whole),
      isNewName,
    });
    const quick = red.filter(({ id }) => !before.get(id)?.interruption);
    const options = { selection: { files: unique(quick.map(({ file }) => file)) }, watched: {} };
    const selection = this.#baseline.select(quick);
    const rerun = async (): Promise<Inventory> =>
      inventoryOf(await this.#run(this.#control, { ...options, selection }));
    const reruns = await Promise.all(times(quick.length > 0 ? 3 : 0, rerun));
    const lucky = (test: TestResult): number => reruns.filter((run) => isPassingTest(run.get(test.id))).length;
    // Always green when alone: it may need its neighbours in order to fail.
    const withNeighbours = red.some((test) => lucky(test) === 3)
      ? inventoryOf(await this.#run(this.#control, options))
      : undefined;
    return red.filter(
      (test) => lucky(test) === 0 || (lucky(test) === 3 && !isPassingTest(withNeighbours?.get(test.id))),
    );
  }

  /** Where a few tests stand between a fix and its verdict, makes sure that they are steady. */
  async #ruleOutChance({ comparison }: Judgement, added: readonly TestResult[], plan: PlannedRun): Promise<void> {
    const { fixed, unfixed, evaded, regressed } = comparison;
    const fixesNothing = fixed.length + added.length === 0 && unfixed.length + evaded.length > 0;
    const breaksLoading = regressed.some(({ after }) => after?.kind === "group");
    if (fixesNothing || breaksLoading) return;
    await this.#baseline.inquire([...unfixed, ...evaded, ...regressed].flatMap(({ before }) => before ?? []));

    const broken = regressed.flatMap(({ before, after }) =>
      isPassingTest(before) && after?.outcome === "failed" && !this.#baseline.flaky.has(after.unit) ? [after] : [],
    );
    if (broken.length === 0 || this.#case.split.findings.length > 0) return;
    await this.#retry(broken, plan);
  }

  /** A rare flake may hide from ten runs of the base, and then strike the patch. A regression would strike every time. */
  async #retry(broken: readonly TestResult[], plan: PlannedRun): Promise<void> {
    const passesIn = async (options: RunOptions): Promise<boolean> => {
      const results = inventoryOf(await this.#run(plan.files, { ...plan.options, ...options }));
      return broken.every(({ id }) => isPassingTest(results.get(id)));
    };
    const alone = { selection: this.#baseline.select(broken) };
    const first = await Promise.all(times(3, () => passesIn(alone)));
    if (!first.includes(true)) return;
    const more = first.includes(false) ? [] : await Promise.all([{}, {}, ...times(7, () => alone)].map(passesIn));
    // It comes and goes, so either the patch made it flaky or a longer look at the base will catch it there too.
    if ([...first, ...more].includes(false)) return await this.#baseline.inquireAtLength(broken);
    for (const { unit } of broken) this.#baseline.flaky.add(unit);
  }
}
