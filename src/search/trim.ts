import type { FileChange } from "../patch/change.ts";
import { inventoryOf, isPassingTest } from "../referee/judge/inventory.ts";
import type { Referee } from "../referee/referee.ts";
import { screenScope } from "../referee/screen/scope.ts";
import type { Selection } from "../runners/protocol.ts";
import type { SuiteRun, TestResult } from "../runners/runner.ts";
import { count, listSome } from "../support/text.ts";
import type { Candidate } from "./candidate.ts";
import type { Court } from "./court.ts";
import { runTest } from "./model-test.ts";
import type { Ranking } from "./selection.ts";
import { dropSpareHunks } from "./spare-hunks.ts";

export interface Trimming {
  readonly referee: Referee;
  readonly court: Court;
  readonly ranking: Ranking | undefined;
  readonly deadline: AbortSignal;
}

/** The winner less the hunks that it does not need, if the referee verifies that too. Otherwise the winner as it is. */
export async function trim(winner: Candidate, trimming: Trimming): Promise<{ winner: Candidate; notes: string[] }> {
  const { referee, court, deadline } = trimming;
  // Where only sealed tests show the bug, the public ones would call every hunk spare.
  if (referee.targets.length === 0) return { winner, notes: [] };
  const trimmed = await dropSpareHunks(winner.changes, (rest) => suffices(rest, winner, trimming)).catch(
    (error: unknown) => {
      if (!deadline.aborted) throw error;
    },
  );
  if (!trimmed) return { winner, notes: ["The run's time was up, so the patch was not trimmed."] };
  if (trimmed.dropped.length === 0) return { winner, notes: [] };

  const { index, reasons, cause, proposer, requestId } = winner;
  const proposal = { changes: trimmed.changes, reasons, cause, proposer, requestId, trimmedFrom: index };
  const candidate = await court.hearAnew(proposal, winner.attempt);
  const places = trimmed.dropped.map(({ change, hunk }) => `${change.path}:${hunk.newStart}`);
  const what = `Candidate ${candidate.index} is candidate ${index} less ${count(places.length, "hunk")} that no public test needs (${listSome(places, 12)}).`;
  if (candidate.ruling.verdict !== "verified")
    return { winner, notes: [`${what} It was not verified, so candidate ${index} stands whole.`] };
  const untried = trimmed.untried > 0 ? [`${count(trimmed.untried, "more hunk")} stayed in without being tried.`] : [];
  const advice = `What was dropped may still be right, as a docstring or an untested fix is: the whole patch, also verified, is candidates/${index}.patch.`;
  return { winner: candidate, notes: [`${what} ${advice}`, ...untried] };
}

/** Whether the rest keeps to the policy, and passes all that the winner passed in public. That is no verdict. */
async function suffices(
  rest: readonly FileChange[],
  winner: Candidate,
  { referee, ranking }: Trimming,
): Promise<boolean> {
  const { baseline, brief, targets } = referee;
  const { judged } = winner.ruling.runs;
  if (!judged || screenScope(rest, brief).length > 0) return false;
  const passesAll = (run: SuiteRun, ids: readonly string[]): boolean => {
    const results = inventoryOf(run);
    return ids.every((id) => isPassingTest(results.get(id)));
  };
  // Half a fix often loops for ever.
  const timeoutMs = 2000 + 3 * judged.executions.reduce((most, { durationMs }) => Math.max(most, durationMs), 0);
  const keepsGreen = async (tests: readonly TestResult[], selection?: Selection): Promise<boolean> => {
    const run = await baseline.runOn(brief.base.with(rest), { selection, timeoutMs, survives: () => false });
    return passesAll(
      run,
      tests.map(({ id }) => id),
    );
  };

  const green = judged.results.filter((test) => isPassingTest(test) && !baseline.flaky.has(test.unit));
  const targetIds = new Set(targets.map(({ id }) => id));
  const fixed = green.filter(({ id }) => targetIds.has(id));
  const hasQuickTry = fixed.length > 0 && fixed.length < green.length;
  if (hasQuickTry && !(await keepsGreen(fixed, baseline.select(fixed)))) return false;
  if (!(await keepsGreen(green))) return false;

  // The winner may owe its rank to this very hunk.
  const earned = ranking?.tests.filter((_, at) => ranking.groups[0]?.passes[at]) ?? [];
  return !ranking?.testFile || passesAll(await runTest(referee, ranking.testFile, rest), earned);
}
