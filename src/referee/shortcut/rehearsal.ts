import type { Selection } from "../../runners/protocol.ts";
import type { SuiteRun, TestResult } from "../../runners/runner.ts";
import { unique } from "../../support/collections.ts";
import type { Baseline, RunOptions } from "../baseline.ts";
import { inventoryOf, signatureOf } from "../judge/inventory.ts";

/** The quickest way found to run the base's failing tests without the rest of the suite. */
export interface Rehearsal {
  readonly options: RunOptions;
  /**
   * - `exact`: on the base they fail as they do in the whole suite, and in the same state.
   * - `alike`: they fail in the same words, but other tests leave something behind that they might need.
   * - `unlike`: not even that.
   */
  readonly likeness: "exact" | "alike" | "unlike";
}

/** A test may pass only after others have run, so a short cut is first tried on the base. */
export async function rehearse(baseline: Baseline, failures: readonly TestResult[]): Promise<Rehearsal> {
  const ways = waysToRun(baseline, failures);
  const [quickest = {}] = ways;
  if (failures.some(({ interruption }) => interruption)) return { options: quickest, likeness: "unlike" };
  let alike: RunOptions | undefined;
  for (const options of ways) {
    if (alike && !options.warm) continue;
    const run = await baseline.runOn(baseline.base, options);
    const results = inventoryOf(run);
    if (failures.some((failure) => signatureOf(results.get(failure.id)) !== signatureOf(failure))) continue;
    if (baseline.set.suite.isolatesFiles || sharesState(run, baseline.run)) return { options, likeness: "exact" };
    alike ??= options;
  }
  return alike ? { options: alike, likeness: "alike" } : { options: { glance: true }, likeness: "unlike" };
}

function waysToRun(baseline: Baseline, failures: readonly TestResult[]): RunOptions[] {
  // The runner's start-up stands before every test, and a folder before its files.
  if (failures.some(({ file }) => !baseline.base.has(file) || file.endsWith("package.json"))) return [];
  const alone = baseline.select(failures);
  const areTests = failures.every(({ kind }) => kind === "test");
  const inTheirFiles: Selection = {
    files: alone.files,
    until: areTests ? unique(failures.map(({ unit }) => unit)) : undefined,
  };
  const selections = areTests && !baseline.set.suite.isolatesFiles ? [alone, inTheirFiles] : [inTheirFiles];
  return selections.flatMap((selection) => [
    { selection, glance: true, warm: true },
    { selection, glance: true },
  ]);
}

/** The whole suite loads more modules, which count only through what they did to these. */
function sharesState(part: SuiteRun, whole: SuiteRun): boolean {
  const inWhole = new Map(whole.states.map(({ unit, digests }) => [unit, digests]));
  const pairs = part.states.flatMap(({ unit, digests }) =>
    inWhole.has(unit) ? [{ digests, other: inWhole.get(unit) }] : [],
  );
  const failsOnlyToLoad = !part.results.some(({ kind, outcome }) => kind === "test" && outcome === "failed");
  return (
    (pairs.length > 0 || failsOnlyToLoad) &&
    pairs.every(({ digests, other }) => Object.entries(digests).every(([name, digest]) => other?.[name] === digest))
  );
}
