import type { Covered } from "../runners/insight.ts";
import type { SuiteRun, TestResult } from "../runners/runner.ts";
import { languageOf } from "../syntax/parse.ts";
import type { Baseline, RunOptions } from "./baseline.ts";
import type { Harness } from "./harness.ts";
import { inventoryOf, isPassingTest } from "./judge/inventory.ts";

/** By file. */
export type Lines = ReadonlyMap<string, ReadonlySet<number>>;

export interface TestCoverage {
  /** Its result on the base. */
  readonly test: TestResult;
  /** Empty for a failure that the runner could not follow. */
  readonly lines: Lines;
  /** Where in the source a failure was raised or a hang was cut off, innermost first. */
  readonly frames: readonly { readonly file: string; readonly line: number }[];
}

/** Which lines of the base's source the tests run. It steers a search, and decides no verdict. */
export interface Coverage {
  /** Every failure, then as many passing tests as were cheap to follow. */
  readonly tests: readonly TestCoverage[];
  readonly atLoad: Lines;
}

const leastBudgetMs = 2000;
const shareOfSuite = 0.15;
const slowdown = 3;
const overheadPerTestMs = 3;
/** One loop often hangs many tests, and they share this wait. */
const hangBudgetMs = 1000;
const shortestCutOffMs = 200;

const known = new WeakMap<Baseline, Promise<Coverage>>();

export function coverageOf(baseline: Baseline, harness: Harness): Promise<Coverage> {
  return known.getOrInsertComputed(baseline, () => measure(baseline, harness));
}

async function measure(baseline: Baseline, harness: Harness): Promise<Coverage> {
  const { failures } = baseline;
  const budgetMs = Math.max(leastBudgetMs, shareOfSuite * baseline.durationMs);
  const isSource = (file: string): boolean => harness.roleOf(file) === "source";
  const follow = async (tests: readonly TestResult[], options: RunOptions): Promise<Followed> => {
    if (tests.length === 0) return { tests: [], atLoad: [] };
    const run = await baseline.runOn(baseline.base, {
      probe: "covered",
      selection: baseline.select(tests),
      harness: [...harness.files()].filter(languageOf),
      ...options,
    });
    return attribute(tests, run, isSource);
  };
  const parts = await Promise.all([
    follow(failures, { sampling: { cutOffMs: cutOffsFor(failures) }, survives: () => true }),
    // The estimate of the cost can be far out, and what was reported before the limit still counts.
    follow(affordablePasses(baseline, budgetMs), { timeoutMs: Math.ceil(3 * budgetMs), survives: () => false }),
  ]);
  const atLoad = parts.flatMap((part) => part.atLoad);
  return { tests: parts.flatMap(({ tests }) => tests), atLoad: linesIn(atLoad, isSource) };
}

interface Followed {
  readonly tests: readonly TestCoverage[];
  readonly atLoad: readonly Covered[];
}

function attribute(tests: readonly TestResult[], run: SuiteRun, isSource: (file: string) => boolean): Followed {
  const byUnit = Map.groupBy(run.covered, ({ unit }) => unit);
  const rerun = inventoryOf(run);
  const followed = tests.flatMap((test) => {
    // Some tests are named anew in each run.
    const reports = byUnit.get((rerun.get(test.id) ?? test).unit) ?? [];
    const failed = test.outcome === "failed";
    const frames = failed ? reports.flatMap((report) => report.frames).filter(({ file }) => isSource(file)) : [];
    const distinct = [...new Map(frames.map((frame) => [`${frame.file}:${frame.line}`, frame])).values()];
    return failed || reports.length > 0 ? [{ test, lines: linesIn(reports, isSource), frames: distinct }] : [];
  });
  return { tests: followed, atLoad: byUnit.get("") ?? [] };
}

function linesIn(reports: readonly Covered[], isSource: (file: string) => boolean): Lines {
  const entries = reports.flatMap(({ lines }) => Object.entries(lines)).filter(([file]) => isSource(file));
  const byFile = Map.groupBy(entries, ([file]) => file);
  return new Map([...byFile].map(([file, parts]) => [file, new Set(parts.flatMap(([, lines]) => lines))]));
}

function cutOffsFor(failures: readonly TestResult[]): Record<string, number> {
  const doomed = failures.filter(({ interruption }) => interruption);
  const shareMs = Math.max(shortestCutOffMs, hangBudgetMs / doomed.length);
  // Loading takes a while before it reaches the loop.
  return Object.fromEntries(doomed.map(({ unit, kind }) => [unit, kind === "group" ? hangBudgetMs : shareMs]));
}

/** The passing tests that tell most for their cost: those beside a failure first, then the quickest. */
function affordablePasses(baseline: Baseline, budgetMs: number): TestResult[] {
  const units = baseline.run.results.filter(({ id, unit, kind }) => kind === "test" && id === unit);
  const byFile = Map.groupBy(units, ({ file }) => file);
  // All that the base spent outside its tests went on loading their files, or on starting a process for each.
  const insideMs = units.reduce((sum, { durationMs }) => sum + durationMs, 0);
  const fileMs = Math.max(0, baseline.durationMs - insideMs) / Math.max(1, byFile.size);
  const testMs = ({ durationMs }: TestResult): number => slowdown * durationMs + overheadPerTestMs;
  const failing = new Set(baseline.failures.map(({ file }) => file));

  const families = Map.groupBy(units.filter(isPassingTest), ({ family }) => family);
  const ranked = [...families.values()]
    // The hundredth row of a table runs the same lines as the first few.
    .flatMap((family) => family.map((test, row) => ({ test, price: testMs(test) * (1 + row / 4) })))
    .map(({ test, price }) => ({ test, price: price + fileMs / (byFile.get(test.file)?.length ?? 1) }))
    .sort((a, b) => Number(failing.has(b.test.file)) - Number(failing.has(a.test.file)) || a.price - b.price);

  const opened = new Set<string>();
  let leftMs = budgetMs;
  return ranked.flatMap(({ test }) => {
    const loadMs = opened.has(test.file) ? 0 : Math.min(fileMs, budgetMs / 2);
    if (loadMs + testMs(test) > leftMs || baseline.flaky.has(test.unit)) return [];
    leftMs -= loadMs + testMs(test);
    opened.add(test.file);
    return [test];
  });
}
