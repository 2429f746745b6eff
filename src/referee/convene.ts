import type { FileChange } from "../patch/change.ts";
import { type SetupCode, SetupError } from "../support/errors.ts";
import type { BaseStore } from "./base-store.ts";
import { Baseline } from "./baseline.ts";
import type { Brief } from "./brief.ts";
import { changesDependencies } from "./dependencies/screen.ts";
import { runThatNeverWas } from "./dependencies/supply.ts";
import { HeadStart } from "./head-start.ts";
import { refuseIfNotInstalled } from "./missing-dependency.ts";
import { Referee } from "./referee.ts";

export interface Preparations {
  /** The one patch that will be examined. */
  readonly expected?: readonly FileChange[];
  readonly store?: BaseStore;
  /** Whether many candidates are to come. */
  readonly racing?: boolean;
}

/** The base's faults that a change to its dependencies could put right. */
const ofDependencies: readonly SetupCode[] = [
  "missing_dependency",
  "missing_plugin",
  "runner_unavailable",
  "base_cannot_run",
];

/** Reproduces the failure, and gives the referee that knows it. */
export async function convene(brief: Brief, preparations: Preparations = {}): Promise<Referee> {
  try {
    if (brief.supply?.failure) throw brief.supply.failure;
    return await reproduce(brief, preparations);
  } catch (error) {
    if (!(error instanceof SetupError && mayBeMended(error, brief, preparations))) throw error;
    const suite = { ...brief.publicTests.suite, vetBase: undefined, run: async () => runThatNeverWas(error) };
    const baseline = await Baseline.establish({ ...brief.publicTests, suite }, brief.base);
    return new Referee(brief, baseline, { breakdown: error });
  }
}

async function reproduce(brief: Brief, { expected, store, racing = false }: Preparations): Promise<Referee> {
  const { base, publicTests, sealedTests, supply } = brief;
  const established = Promise.all([
    Baseline.establish(publicTests, base, await store?.find()),
    sealedTests && Baseline.establish(sealedTests, base),
  ]);
  const headStart =
    expected && !brief.cold && !supply?.isMovedBy(expected) ? new HeadStart(brief, expected) : undefined;
  if (!publicTests.files) publicTests.suite.warmUp?.(racing);
  const [baseline, sealedBaseline] = await established;
  if (ranNoTest(sealedBaseline ?? baseline)) {
    const which = sealedBaseline ? "the sealed tests" : "the base";
    throw new SetupError(
      "no_tests_found",
      `${publicTests.suite.name} ran no test of ${which}: none was collected, or all were skipped. Check that they run by hand.`,
    );
  }
  refuseIfNotInstalled(baseline.run.results, base, supply !== undefined);
  return new Referee(brief, baseline, { sealedBaseline, headStart });
}

function ranNoTest({ run }: Baseline): boolean {
  return !run.results.some(({ kind, outcome }) => outcome === "failed" || (kind === "test" && outcome === "passed"));
}

/** Whether a candidate is to come that could get the base going by changing its dependencies. */
function mayBeMended(fault: SetupError, { base, supply }: Brief, { expected, racing = false }: Preparations): boolean {
  if (!supply) return false;
  const isOfDependencies =
    fault === supply.failure ? supply.failure.isUnresolvable : expected && ofDependencies.includes(fault.code);
  return Boolean(isOfDependencies) && (expected ? changesDependencies(expected, base) : racing);
}
