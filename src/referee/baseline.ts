import type { Selection } from "../runners/protocol.ts";
import {
  type RunRequest,
  type Suite,
  type SuiteRun,
  type TestResult,
  type Timing,
  wasForked,
} from "../runners/runner.ts";
import { times, unique } from "../support/collections.ts";
import { SetupError } from "../support/errors.ts";
import { firstLine } from "../support/text.ts";
import type { Snapshot } from "../target/snapshot.ts";
import { type Inventory, inventoryOf, renameAfter } from "./judge/inventory.ts";
import { drawOnChance } from "./probes/state.ts";

/** Some tests, and how to run them. */
export interface TestSet {
  readonly suite: Suite;
  /** Laid over every snapshot that the set runs on. */
  readonly overlay: Parameters<Snapshot["with"]>[0];
  /** Absent: the whole suite. */
  readonly files?: readonly string[];
  /** The user's own bound on one test run. */
  readonly timeoutMs: number | undefined;
  /** The user's bound on the whole command, where the candidates will have to run after the base. */
  readonly wallMs?: number;
}

/** A run of the base that an earlier command made. */
export interface StoredRun {
  readonly run: SuiteRun;
  readonly startedAt: string;
}

export type RunOptions = Partial<Omit<RunRequest, "forceFiles">>;

const longSuiteMs = 2000;
const firstReruns = 3;
const mostReruns = 10;
const longestReruns = 40;
/** For each rerun. Slower tests get fewer. */
const rerunBudgetMs = 2000;

/** How a set of tests behaves on the base: its results, how long they take, and which of them cannot be trusted. */
export class Baseline {
  readonly run: SuiteRun;
  readonly inventory: Inventory;
  readonly timing: Timing;
  /** Units whose outcome varies with no change to the code. It grows as doubts are looked into. */
  readonly flaky = new Set<string>();
  readonly set: TestSet;
  readonly base: Snapshot;
  /** When the run was made, if an earlier command made it. */
  readonly reusedFrom: string | undefined;
  /** Families whose ids differ from run to run. */
  readonly #restless = new Set<string>();
  readonly #inquiries = new Map<string, Promise<void>>();

  /** A stored run stands only if its failures still come every time. */
  static async establish(set: TestSet, base: Snapshot, stored?: StoredRun): Promise<Baseline> {
    const run = stored?.run ?? (await runBlind(set, base, { survives: () => true, patienceMs: patienceOnBase(set) }));
    set.suite.vetBase?.(run);
    if (run.cutShortBy) {
      throw new SetupError(
        "base_cannot_run",
        `The tests cannot be run on the base: ${set.overlay.length > 0 ? "the sealed run" : run.cutShortBy.id} ${firstLine(run.cutShortBy.message)}. Raise that limit.`,
      );
    }
    const baseline = new Baseline(set, base, run, stored?.startedAt);
    const failures = baseline.failures.filter(({ kind }) => kind === "test");
    // A coin fails four times in a row often enough, so tests that may be tossing one get the long look at once.
    await baseline.#rerun(
      failures,
      (await drawOnChance(run.results, base.with(set.overlay))) ? mostReruns : firstReruns,
    );
    return stored && baseline.flaky.size > 0 ? await Baseline.establish(set, base) : baseline;
  }

  private constructor(set: TestSet, base: Snapshot, run: SuiteRun, reusedFrom: string | undefined) {
    this.set = set;
    this.reusedFrom = reusedFrom;
    this.base = base;
    this.run = run;
    this.inventory = inventoryOf(run);
    // Tests that the base never reached may take any time at all.
    const sawEverything = !run.results.some(
      ({ kind, outcome, interruption }) => interruption || (kind === "group" && outcome === "failed"),
    );
    const timeoutMs = 20_000 + 5 * this.durationMs;
    this.timing = sawEverything && !set.timeoutMs ? { timeoutMs, patienceMs: timeoutMs } : blindTiming(set);
  }

  get failures(): TestResult[] {
    return this.run.results.filter(({ outcome }) => outcome === "failed");
  }

  get durationMs(): number {
    return this.run.executions.reduce((sum, { durationMs }) => sum + durationMs, 0);
  }

  /** Otherwise the whole suite is cheap enough to be run whenever there is any doubt. */
  get isLong(): boolean {
    return this.durationMs >= longSuiteMs;
  }

  /** Runs the same tests by the same command over other files. */
  async runOn(files: Snapshot, options: RunOptions = {}): Promise<SuiteRun> {
    const run = await runSet(this.set, files, { ...this.timing, survives: this.survives, ...options });
    return { ...run, results: this.withBaseIds(run.results) };
  }

  /** A run goes on past a test that takes the runner down only if it does so on the base too. */
  readonly survives = (id: string): boolean => this.inventory.get(id)?.interruption !== undefined;

  withBaseIds(results: readonly TestResult[]): readonly TestResult[] {
    if (this.#restless.size === 0) return results;
    return renameAfter(this.run.results, results, ({ family }) => (this.#restless.has(family) ? family : undefined));
  }

  select(tests: readonly TestResult[]): Selection {
    const restless = tests.filter(({ family }) => this.#restless.has(family));
    return {
      files: unique(tests.map(({ file }) => file)),
      tests: { units: unique(tests.map(({ unit }) => unit)), families: unique(restless.map(({ family }) => family)) },
    };
  }

  /** Looks hard at tests on which a verdict is about to turn. Each is looked at once, however many candidates ask. */
  async inquire(tests: readonly TestResult[]): Promise<void> {
    const known = tests.flatMap(({ id }) => this.inventory.get(id) ?? []);
    const fresh = known.filter(({ unit }) => !this.#inquiries.has(unit));
    const inquiry = this.#rerun(fresh, mostReruns);
    for (const { unit } of fresh) this.#inquiries.set(unit, inquiry);
    await Promise.all([inquiry, ...known.map(({ unit }) => this.#inquiries.get(unit))]);
  }

  /** For tests that a candidate has been seen both to pass and to fail. */
  async inquireAtLength(tests: readonly TestResult[]): Promise<void> {
    await this.#rerun(
      tests.flatMap(({ id }) => this.inventory.get(id) ?? []),
      longestReruns,
    );
  }

  async #rerun(candidates: readonly TestResult[], most: number, mayFork = true): Promise<void> {
    const tests = candidates.filter(
      ({ kind, outcome, interruption, unit }) =>
        (kind === "test" || outcome === "failed") && !interruption && !this.flaky.has(unit),
    );
    if (tests.length === 0) return;
    const rerun = (selection?: Selection): Promise<SuiteRun> =>
      this.runOn(this.base, { selection, warm: mayFork && selection ? "varied" : undefined });
    let first = await rerun(this.select(tests));
    const seen = new Set(first.results.map(({ id }) => id));
    const unseen = tests.filter(({ id }) => !seen.has(id));
    if (unseen.length > 0) {
      await this.#findRestlessIds(unseen);
      first = await rerun(this.select(tests));
    }
    const more = affordableRuns(first, most, most * rerunBudgetMs) - 1;
    const reruns = [first, ...(await Promise.all(times(more, () => rerun(this.select(tests)))))].map(inventoryOf);

    const agreeing = (test: TestResult, runs: readonly Inventory[]): number =>
      runs.filter((run) => (run.get(test.id) ?? test).outcome === test.outcome).length;
    const doubtful = tests.filter((test) => agreeing(test, reruns) < reruns.length);
    // What differs in every fork may be the fork's doing.
    if (wasForked(first) && doubtful.some((test) => agreeing(test, reruns) === 0))
      return await this.#rerun(tests, most, false);
    // A test that always differs when alone may just depend on the others, which only whole runs can show.
    const whole = doubtful.some((test) => agreeing(test, reruns) === 0)
      ? (await Promise.all(times(2, () => rerun()))).map(inventoryOf)
      : [];
    for (const test of doubtful) {
      if (agreeing(test, reruns) > 0 || agreeing(test, whole) < whole.length) this.flaky.add(test.unit);
    }
  }

  async #findRestlessIds(tests: readonly TestResult[]): Promise<void> {
    const families = { units: [], families: unique(tests.map(({ family }) => family)) };
    const again = inventoryOf(await this.runOn(this.base, { selection: { ...this.select(tests), tests: families } }));
    for (const { id, family } of tests) if (!again.has(id)) this.#restless.add(family);
  }
}

/** How many runs like this one fit the budget: `most` where that is cheap, and never fewer than three. */
export function affordableRuns({ executions }: SuiteRun, most: number, budgetMs: number): number {
  const costMs = executions.reduce((sum, { durationMs }) => sum + durationMs, 1);
  return Math.max(3, Math.min(most, Math.floor(budgetMs / costMs)));
}

/** Until the base has run, nothing is known of how long its tests take. */
function blindTiming({ timeoutMs }: TestSet): Timing {
  return timeoutMs ? { timeoutMs, patienceMs: timeoutMs } : { timeoutMs: 60 * 60_000, patienceMs: 60_000 };
}

/** A test that hangs on the base must leave time for a fix. One that was only slow passes later, and proves nothing. */
function patienceOnBase(set: TestSet): number {
  return set.timeoutMs ?? Math.min(blindTiming(set).patienceMs, Math.max(5000, (set.wallMs ?? Infinity) / 6));
}

export function runBlind(
  set: TestSet,
  files: Snapshot,
  options: RunOptions & Pick<RunRequest, "survives">,
): Promise<SuiteRun> {
  return runSet(set, files, { ...blindTiming(set), ...options });
}

function runSet(
  set: TestSet,
  files: Snapshot,
  options: RunOptions & Timing & Pick<RunRequest, "survives">,
): Promise<SuiteRun> {
  const selection = options.selection ?? (set.files && { files: set.files });
  const request = { watched: {}, harness: [], ...options, selection, forceFiles: set.files !== undefined };
  return set.suite.run(files.with(set.overlay), request);
}
