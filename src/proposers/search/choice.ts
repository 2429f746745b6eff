import { findDisagreement } from "../../referee/contrast.ts";
import { inventoryOf, isPassingTest } from "../../referee/judge/inventory.ts";
import type { Reason } from "../../referee/reasons.ts";
import type { Referee } from "../../referee/referee.ts";
import { shorten, shortenApart } from "../../support/text.ts";
import type { Trial } from "./agenda.ts";
import { changeIn, changesOf, lineOf, naturalnessOf } from "./trial.ts";

/** An edit with over this share of the best one's naturalness is its equal. */
const equalShare = 0.6;
const mostRivals = 3;
const longestValue = 240;

export interface Dispute {
  readonly rival: Trial;
  readonly reason: Reason;
}

export function rivalsOf(best: Trial, others: readonly Trial[]): Trial[] {
  return others.filter((other) => naturalnessOf(other) > equalShare * naturalnessOf(best)).slice(0, mostRivals);
}

/** The public tests alone: a proposer must learn nothing of the sealed ones. */
export async function passesSuite({ baseline, brief, targets }: Referee, trial: Trial): Promise<boolean> {
  const results = inventoryOf(await baseline.runOn(brief.base.with(changesOf(trial))));
  const owed = [...targets, ...baseline.run.results.filter(isPassingTest)].filter(
    ({ unit }) => !baseline.flaky.has(unit),
  );
  const isFailure = (id: string): boolean => results.get(id)?.outcome === "failed";
  const isNew = (id: string): boolean => !baseline.inventory.has(id);
  return (
    results.size > 0 &&
    !owed.some(({ id }) => isFailure(id)) &&
    ![...results.keys()].some((id) => isNew(id) && isFailure(id))
  );
}

/** An equally natural edit that passes every test too, and yet answers some call differently. */
export async function findDispute(
  referee: Referee,
  best: Trial,
  rivals: readonly Trial[],
  endsAt: number,
): Promise<Dispute | undefined> {
  for (const rival of rivals) {
    if (performance.now() > endsAt) return undefined;
    const disagreement = await findDisagreement(referee, changesOf(best), changesOf(rival));
    if (!disagreement || !(await passesSuite(referee, rival))) continue;
    const answers = shortenApart(disagreement.answers, longestValue);
    const message = [
      `Two equally natural edits pass the tests, but disagree on ${shorten(disagreement.call, longestValue)}.`,
      `It gives ${answers[0]} if ${changeIn(best)}.`,
      `It gives ${answers[1]} if ${changeIn(rival)}.`,
      "Add a test for that call, and run again.",
    ].join("\n");
    return { rival, reason: { code: "ambiguous_fix", message, file: best.suspect.file.path, line: lineOf(best) } };
  }
  return undefined;
}
