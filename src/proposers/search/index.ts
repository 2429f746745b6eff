import pLimit from "p-limit";
import type { Reason } from "../../referee/reasons.ts";
import type { Referee } from "../../referee/referee.ts";
import { count } from "../../support/text.ts";
import { failedProposal, type Proposal, type ProposerFactory } from "../proposer.ts";
import type { Trial } from "./agenda.ts";
import { findDispute, passesSuite, rivalsOf } from "./choice.ts";
import { Hunt } from "./hunt.ts";
import { survey } from "./survey.ts";
import { causeOf, changesOf } from "./trial.ts";

const defaultMs = 50_000;
const startUpMs = 1000;
/** A suite this quick is run on every find, so that one which the sift let through does not cost a round. */
const quickSuiteMs = 1500;

/** Tries small edits to the suspicious lines, with no model. */
export const searchProposer: ProposerFactory = async ({ proposerTimeout }) => {
  return ({ referee, endsAt }) => {
    const inTurn = pLimit(1);
    let offers: AsyncGenerator<Proposal, Proposal> | undefined;
    let last: Proposal | undefined;
    const current = { signal: new AbortController().signal };
    const now = performance.now();
    const left = endsAt === undefined ? defaultMs : timeToSearch(endsAt - now, referee);
    const stopAt = now + Math.min(left, proposerTimeout * 1000);
    return {
      name: "search",
      model: null,
      isRanked: true,
      propose: ({ signal }) =>
        inTurn(async () => {
          if (last) return last;
          current.signal = signal;
          offers ??= offer(referee, stopAt, current);
          const { value, done } = await offers.next();
          if (done) last = { ...value, isLast: true };
          return last ?? value;
        }),
    };
  };
};

/** How long the suite will take once nothing hangs. */
function suiteMsOf({ baseline }: Referee): number {
  if (!baseline.failures.some(({ interruption }) => interruption)) return baseline.durationMs;
  const testsMs = baseline.run.results.reduce((sum, test) => sum + (test.interruption ? 0 : test.durationMs), 0);
  return testsMs + startUpMs;
}

/** The winner still needs the whole suite and the probes. */
function timeToSearch(leftMs: number, referee: Referee): number {
  return Math.max(leftMs / 3, leftMs - 3000 - 2.5 * suiteMsOf(referee));
}

/** Yields the edits that pass, most natural first, and returns the last word. */
async function* offer(
  referee: Referee,
  stopAt: number,
  current: { signal: AbortSignal },
): AsyncGenerator<Proposal, Proposal> {
  if (referee.targets.length === 0)
    return failedProposal({
      code: "no_patch",
      message: "The search needs a public test that fails; sealed tests are hidden from it.",
    });
  const hunt = new Hunt(await survey(referee), (trial) => referee.sift(changesOf(trial)));
  for (let offered = 0; ;) {
    const [best, ...others] = await hunt.find(stopAt, current.signal);
    if (!best) return failedProposal(nothingFound(hunt, offered, stopAt));
    hunt.claim(best);
    const rivals = rivalsOf(best, others);
    const isWorthARun = offered > 0 || suiteMsOf(referee) < quickSuiteMs;
    if (isWorthARun && performance.now() < stopAt && !(await passesSuite(referee, best))) continue;
    const dispute = await findDispute(referee, best, rivals, stopAt + 2000);
    if (dispute && !isWorthARun && !(await passesSuite(referee, best))) continue;
    offered += 1;
    yield proposalOf(best, dispute?.reason);
    // The rival is under the same doubt, and nothing less natural may be verified in their place.
    if (dispute) return proposalOf(dispute.rival, dispute.reason);
  }
}

function proposalOf(trial: Trial, doubt: Reason | undefined): Proposal {
  return { changes: changesOf(trial), cause: causeOf(trial), faults: doubt ? [doubt] : [] };
}

function nothingFound({ effort }: Hunt, offered: number, stopAt: number): Reason {
  const tried = `${count(effort.edits, "edit")} on ${count(effort.lines, "line")}`;
  const advice =
    performance.now() >= stopAt
      ? "Its time ran out; --max-wall-seconds can give it more."
      : "The fix may need more than one small edit; try --provider claude or --model-cmd.";
  return {
    code: "no_patch",
    message: `The search tried ${tried}, and ${offered > 0 ? "no other" : "none"} passed the tests. ${advice}`,
  };
}
