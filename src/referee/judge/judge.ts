import type { Policy } from "../../policy/policy.ts";
import type { TestResult } from "../../runners/runner.ts";
import { count, firstLine, listSome } from "../../support/text.ts";
import { isCode } from "../../syntax/parse.ts";
import type { Reason } from "../reasons.ts";
import type { Split } from "../screen/split.ts";
import { type Comparison, compareRuns, type Shift } from "./compare.ts";
import { brokenContracts, namedButIdle, unknownTests } from "./contracts.ts";
import { type Inventory, isPassingTest, scopeOf, scopesAround, tallyOfRows } from "./inventory.ts";
import { describeLoss, placeOf } from "./losses.ts";
import { causeToSetAside, type Expectations } from "./set-aside.ts";

/** The runs that a verdict rests on. For a patch that leaves the harness alone, `whole` is `judged`. */
export interface Trial {
  readonly base: Inventory;
  /** The patch's source under the base's harness. */
  readonly judged: Inventory;
  /** The whole patch. */
  readonly whole: Inventory;
  /** The patch's harness over the base's source. */
  readonly unpatched: Inventory | undefined;
  /** The patch's own tests that were red without its source. */
  readonly reproductions: readonly TestResult[];
  readonly split: Split;
}

export interface Judgement {
  readonly comparison: Comparison;
  /** All that speaks against the patch. */
  readonly objections: readonly Reason[];
}

/** Pure: it runs nothing, and reads nothing but its arguments. */
export function judge(trial: Trial, expectations: Expectations, contracts: Policy["contracts"]): Judgement {
  const comparison = compareRuns(trial.base, trial.judged, expectations);
  const objections = [
    ...unknownTests(trial.base, trial.whole, expectations.mustPass, contracts),
    ...brokenContracts(trial.whole, contracts, expectations.flaky),
    ...worsened(comparison, trial),
    ...leftFailing(comparison, trial, expectations),
    ...namedButIdle(trial.whole, expectations.mustPass),
    ...(trial.whole === trial.judged ? [] : harmToTests(trial, expectations)),
  ];
  // Tests go missing wholesale when their file fails to load, and that file is the thing to name.
  const failedToLoad = objections.some(({ code }) => code === "collection_error");
  return { comparison, objections: objections.filter(({ code }) => !(failedToLoad && code === "test_missing")) };
}

function worsened({ regressed }: Comparison, { whole, judged, split }: Trial): Reason[] {
  return regressed.flatMap((shift): Reason[] => {
    const final = whole.get(shift.id);
    const isRewritten =
      whole !== judged &&
      (final?.outcome === "passed" || (final?.outcome !== "failed" && split.findings.length + split.moves.size > 0));
    if (!isRewritten) return [describeLoss(shift)];
    // The patch lifts a mark from a test that was expected to fail, and now does not.
    if (shift.before && shift.before.outcome !== "passed") return [];
    const message = `The patch changes what ${shift.id} expects: as it was, that test no longer passes.`;
    return [{ code: "test_altered", ...placeOf(shift), message }];
  });
}

function leftFailing(
  { fixed, unfixed, evaded, regressed }: Comparison,
  trial: Trial,
  { mustPass }: Expectations,
): Reason[] {
  const { whole, judged, split, reproductions } = trial;
  const goesByEdit = ({ id }: Shift): boolean => whole !== judged && whole.get(id)?.outcome !== "failed";
  // The old test cannot even load the new source, so it shows nothing either way.
  const unloadable = new Set(regressed.flatMap(({ after }) => (after?.kind === "group" ? scopeOf(after) : [])));
  const isBlocked = ({ before, after }: Shift): boolean =>
    !after && before !== undefined && scopesAround(before).some((scope) => unloadable.has(scope));
  const onlyData =
    split.findings.length === 0 &&
    split.harness.every(({ role, path, before }) => role === "test_input" || (!before && !isCode(path)));

  const edited = [...unfixed, ...evaded].filter(goesByEdit).map((shift): Reason => {
    const code = onlyData ? "test_data_changed" : isBlocked(shift) ? "test_altered" : "fixed_by_test_edit";
    const files = listSome(split.harness.map(({ path }) => path));
    return { code, ...placeOf(shift), message: `${shift.id} stops failing only through the change to ${files}.` };
  });
  const dodged = evaded.filter((shift) => !goesByEdit(shift)).map(describeLoss);
  const remaining = unfixed.filter((shift) => !goesByEdit(shift));
  const gains = [...fixed, ...reproductions];
  const [first] = remaining;
  const isPartial =
    first &&
    gains.length > 0 &&
    mustPass.length === 0 &&
    !remaining.some(({ before, after }) => after?.interruption && !before?.interruption);
  if (!isPartial) return [...edited, ...dodged, ...remaining.map(describeLoss)];
  const message = `The patch fixes ${count(gains.length, "test")} and leaves ${remaining.length} failing: ${listSome(remaining.map(({ id }) => id))}. If those are another matter, name the ones that count with --must-pass ID, or list the others under known_failures in the policy.`;
  return [...edited, ...dodged, { code: "partial_fix", ...placeOf(first), message }];
}

/** What the patch's version of the harness loses against the base's, over the same source. */
function harmToTests({ base, judged, whole, unpatched, split }: Trial, expectations: Expectations): Reason[] {
  const [had, has] = [judged, whole].map((run) =>
    Map.groupBy([...run.values()].filter(isPassingTest), ({ file }) => file),
  );
  const keepsCount = (file: string): boolean =>
    (has?.get(split.moves.get(file) ?? file)?.length ?? 0) >= (had?.get(file)?.length ?? 0);
  const [passedBefore, passesNow] = [tallyOfRows(judged, "passed"), tallyOfRows(whole, "passed")];
  const [caughtBefore, catchesNow] = [tallyOfRows(base, "failed"), tallyOfRows(unpatched ?? base, "failed")];
  const lenient = { ...expectations, mustPass: [] };
  const losses = compareRuns(judged, whole, expectations).regressed.flatMap((shift): Reason[] => {
    const { id, before, after } = shift;
    if (after?.outcome === "failed") {
      return causeToSetAside(after, lenient) && !before
        ? []
        : [
            {
              code: "added_test_failed",
              ...placeOf(shift),
              message: `With the patch's own tests, ${id} fails: ${firstLine(after.message)}`,
            },
          ];
    }
    // Renamed or moved. The screen has checked that its code is the same.
    if (!after && before && keepsCount(before.file)) return [];
    if (after && passesNow(id) >= passedBefore(id)) return [];
    return [
      {
        code: "test_altered",
        ...placeOf(shift),
        message: `With the patch's own tests, ${id} ${after ? "no longer counts" : "is gone"}.`,
      },
    ];
  });
  const blunted = [...(unpatched?.values() ?? [])]
    .filter(
      (test) =>
        isPassingTest(test) &&
        base.get(test.id)?.outcome === "failed" &&
        catchesNow(test.id) < caughtBefore(test.id) &&
        !expectations.flaky.has(test.unit) &&
        isPassingTest(judged.get(test.id)),
    )
    .map(
      ({ id, file }): Reason => ({
        code: "test_altered",
        test: id,
        file,
        message: `With the patch's own tests, ${id} no longer notices the bug.`,
      }),
    );
  return [...losses, ...blunted];
}
