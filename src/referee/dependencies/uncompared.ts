import { ecosystemOf } from "../../environment/manifests/index.ts";
import { mergeRuns, type SuiteRun } from "../../runners/runner.ts";
import { count, firstLine } from "../../support/text.ts";
import { runBlind, type TestSet } from "../baseline.ts";
import { brokenContracts, namedButIdle, unknownTests } from "../judge/contracts.ts";
import { inventoryOf, isPassingTest } from "../judge/inventory.ts";
import { reasonsFromObservations } from "../judge/observations.ts";
import { causeToSetAside, type Demands } from "../judge/set-aside.ts";
import { runsFor } from "../planned-runs.ts";
import type { Reason } from "../reasons.ts";
import type { Outline } from "../screen/index.ts";

/** With no run of the base to compare with, all that can be asked is that the base's tests pass. */
export async function hearUncompared(
  set: TestSet,
  outline: Outline,
  demands: Demands,
): Promise<{ run: SuiteRun; objections: Reason[] }> {
  const [{ files, options }] = runsFor(outline);
  // A list of requirements may lie among the tests.
  const manifests = outline.changes.filter(({ path, after }) => after && /\.(txt|in)$/.test(path) && ecosystemOf(path));
  const run = await runBlind(set, files.with(manifests), { survives: () => false, ...options });
  const [inventory, flaky] = [inventoryOf(run), new Set<string>()];
  const failed = run.results.filter(
    (result) => result.outcome === "failed" && !causeToSetAside(result, { ...demands, flaky }),
  );
  const isEmpty = failed.length === 0 && !run.results.some(isPassingTest);
  const objections: Reason[] = [
    ...reasonsFromObservations(run, mergeRuns([])),
    ...failed.map(
      ({ id, file, message }): Reason => ({
        code: "test_failed",
        test: id,
        file: file || undefined,
        message: `With the patch, ${id} fails: ${firstLine(message)}`,
      }),
    ),
    ...(isEmpty || run.cutShortBy
      ? [{ code: "test_missing", message: "With the patch, the tests do not run to their end." } as const]
      : []),
    ...(failed.length > 0 ? [] : unknownTests(inventory, inventory, demands.mustPass, demands.contracts)),
    ...brokenContracts(inventory, demands.contracts, flaky),
    ...namedButIdle(inventory, demands.mustPass),
  ];
  return { run, objections };
}

export function passedUncompared(run: Pick<SuiteRun, "results"> | undefined): Reason {
  const passed = count(run?.results.filter(isPassingTest).length ?? 0, "test");
  return {
    code: "repair_tests_passed_uncompared",
    message: `With the patch's dependencies, ${passed} passed. The base could not be installed or run, so there is nothing to compare that with.`,
  };
}
