import type { TestResult } from "../../runners/runner.ts";
import { type Inventory, isPassingTest, scopeOf, scopesAround, testsByGroup } from "./inventory.ts";
import { causeToSetAside, type Expectations } from "./set-aside.ts";

/** One test before and after. It is absent on at most one side. */
export interface Shift {
  readonly id: string;
  readonly before: TestResult | undefined;
  readonly after: TestResult | undefined;
}

export interface Comparison {
  /** Tests that failed or could not load before, and pass now. */
  readonly fixed: TestResult[];
  /** Had to pass, and still fail. */
  readonly unfixed: Shift[];
  /** Had to pass, and no longer run or no longer count. */
  readonly evaded: Shift[];
  /** Are worse off than before. */
  readonly regressed: Shift[];
}

/** The same tests over two versions of the source, one by one. */
export function compareRuns(base: Inventory, patched: Inventory, expectations: Expectations): Comparison {
  const comparison: Comparison = { fixed: [], unfixed: [], evaded: [], regressed: [] };
  const failedGroups = [...base.values()].filter(({ kind, outcome }) => kind === "group" && outcome === "failed");
  const blocked = new Set(failedGroups.map(scopeOf));
  const testsUnder = testsByGroup(patched);
  const matters = (failure: TestResult): boolean => causeToSetAside(failure, expectations) === undefined;

  for (const id of new Set([...base.keys(), ...patched.keys()])) {
    const shift = { id, before: base.get(id), after: patched.get(id) };
    const { before, after } = shift;
    if (expectations.flaky.has((before ?? after)?.unit ?? "")) continue;
    if (!before && after) {
      // The base may never have got as far as this test.
      const wasBlocked =
        scopesAround(after).some((scope) => blocked.has(scope)) || base.get(after.unit)?.outcome === "failed";
      if (after.outcome === "failed" && !wasBlocked) comparison.regressed.push(shift);
      else if (after.outcome === "failed" && matters(after)) comparison.unfixed.push(shift);
    } else if (before?.outcome === "failed") {
      const proof = after?.outcome === "passed" ? proofOfFix(before, after, base, testsUnder) : undefined;
      if (proof) for (const test of proof) comparison.fixed.push(test);
      else if (!matters(before)) continue;
      else if (after?.outcome === "failed") comparison.unfixed.push(shift);
      else if (after || before.kind === "test") comparison.evaded.push(shift);
    } else if (
      after?.outcome === "failed" ||
      (before?.outcome === "passed" && after?.outcome !== "passed" && (after || before.kind === "test"))
    ) {
      comparison.regressed.push(shift);
    }
  }
  return { ...comparison, fixed: [...new Set(comparison.fixed)] };
}

/** The tests that show a failure gone: possibly none, or `undefined` where it was only dodged. */
function proofOfFix(
  before: TestResult,
  after: TestResult,
  base: Inventory,
  testsUnder: (group: TestResult) => readonly TestResult[],
): TestResult[] | undefined {
  // A test that was stopped for time, and then passes in much the same time, was only slow.
  if (before.interruption === "timeout" && after.durationMs > before.durationMs / 2) return [];
  if (after.kind === "test") return [after];
  const inside = testsUnder(before);
  if (inside.length > 0 && inside.every(({ outcome }) => outcome !== "passed" && outcome !== "failed"))
    return undefined;
  const passing = inside.filter(isPassingTest);
  const revealed = passing.filter(({ id }) => !isPassingTest(base.get(id)));
  return revealed.length > 0 || inside.some(({ id }) => !base.has(id)) ? revealed : passing;
}
