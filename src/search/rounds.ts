import { setMaxListeners } from "node:events";
import pLimit from "p-limit";
import { failedProposal, type Proposal, type Proposer } from "../proposers/proposer.ts";
import type { Reason } from "../referee/reasons.ts";
import type { Referee } from "../referee/referee.ts";
import { times } from "../support/collections.ts";
import { count } from "../support/text.ts";
import type { Budget } from "./budget.ts";
import { type Candidate, select } from "./candidate.ts";
import { type Court, outOfTime } from "./court.ts";
import type { Emit } from "./events.ts";
import { promptFor } from "./prompt.ts";
import { directionFor, isWinnerClear, leadsAmong } from "./steering.ts";

export interface Search {
  readonly referee: Referee;
  readonly court: Court;
  readonly proposer: Proposer;
  readonly budget: Budget;
  /** Fires on cancellation, and at the deadline. */
  readonly signal: AbortSignal;
  readonly deadline: AbortSignal;
  readonly emit: Emit;
  /** Ends the search at a candidate that is not verified, where none could be. */
  readonly isEnough?: (candidate: Candidate) => boolean;
}

/** Asks in rounds until a candidate is verified. Otherwise, says why it stopped. */
export async function searchInRounds(search: Search): Promise<Reason | undefined> {
  let lessons: Candidate[] = [];
  for (let attempt = 1; ; attempt += 1) {
    const round = await playRound(search, attempt, promptFor(search.referee, lessons, search.proposer.promptBytes));
    if (select(round) || round.some((candidate) => search.isEnough?.(candidate))) return undefined;
    // A round of failed requests must not wipe out what the one before it taught.
    lessons = round.every(({ paths }) => paths.length === 0) ? [...lessons, ...round] : round;
    const reason = reasonToStop(search, attempt, round);
    if (!reason) continue;
    search.emit({ type: "search_ended", attempt, reason });
    return reason;
  }
}

async function playRound(
  { court, proposer, budget, deadline, emit, ...search }: Search,
  attempt: number,
  prompt: string,
): Promise<Candidate[]> {
  const first = court.candidates.length;
  const samples = Math.min(
    proposer.openRound?.(budget.samples) ?? (proposer.isRanked ? 1 : budget.samples),
    budget.units - first,
    (proposer.fixtures ?? Infinity) - first,
  );
  emit({ type: "round_started", attempt, provider: proposer.name, samples });
  const failure = new AbortController();
  const signal = AbortSignal.any([search.signal, failure.signal]);
  setMaxListeners(0, signal);
  const leads = leadsAmong(court.candidates);
  // Once set it stays so, and seats are asked in order: the indices have no gap.
  let isOver = false;
  const ask = async (index: number): Promise<Proposal | undefined> => {
    isOver ||= proposer.isSampled === true && isWinnerClear(court.candidates);
    if (isOver) return undefined;
    const seat = index - first;
    try {
      signal.throwIfAborted();
      const proposal = await proposer.propose({
        index,
        seat,
        prompt: prompt + directionFor({ attempt, seat, leads }),
        signal,
        onRequest: (request) => emit({ type: "model_request", attempt, index, ...request }),
      });
      isOver ||= proposal.isLast === true;
      const isEmpty = proposal.changes.length === 0 && !proposal.faults?.length;
      return isEmpty
        ? { ...proposal, faults: [{ code: "no_patch", message: "No patch: the proposal changes nothing." }] }
        : proposal;
    } catch (error) {
      if (deadline.aborted) return failedProposal(outOfTime);
      failure.abort(error);
      throw error;
    }
  };

  const proposing = pLimit(budget.workers);
  let turn: Promise<unknown> = Promise.resolve();
  const play = async (index: number): Promise<Candidate | undefined> => {
    const arrived = proposing(ask, index).then((proposal) => proposal && court.receive(proposal, index, attempt));
    // With its results, each turn would keep every earlier proposal alive.
    const inTurn = Promise.allSettled([turn, arrived]).then(() => {});
    turn = inTurn;
    await inTurn;
    const entry = await arrived;
    return entry && (await court.decide(entry));
  };
  // Proposing runs ahead of judging, but not so far that waiting candidates fill the memory.
  const inHand = pLimit(Math.max(32, 4 * budget.workers));
  const rulings = times(samples, (offset) => inHand(play, first + offset));
  // Even after a failure: a request that ended later would write to an audit log that is already signed.
  await Promise.allSettled(rulings);
  failure.signal.throwIfAborted();
  return (await Promise.all(rulings)).filter((candidate) => candidate !== undefined);
}

function reasonToStop(
  { court, proposer, budget, deadline }: Search,
  attempt: number,
  round: readonly Candidate[],
): Reason | undefined {
  const asked = court.candidates.length;
  const untried = (proposer.fixtures ?? Infinity) - asked;
  const tried = `No fix was verified among ${count(asked, "candidate")} in ${count(attempt, "round")}`;
  const hint =
    untried > 0 && untried < Infinity
      ? ` ${count(untried, "proposal")} went untried; raise --samples to judge more.`
      : "";
  if (deadline.aborted) return outOfTime;
  const isSpent = round.some(({ isLast }) => isLast);
  const { shortfall } = budget.purse;
  if (isSpent && shortfall) return { code: "budget_exhausted", message: `${tried}, and ${shortfall}.` };
  if (round.every(({ objection }) => objection))
    return { code: "no_progress", message: `${tried}, and the proposer asks for a person.` };
  if (round.every(({ ruling }) => ruling.reasons[0]?.code === "repeated_proposal")) {
    return { code: "no_progress", message: `${tried}, and the last round brought nothing new.` };
  }
  if (round.every(({ isRefusal }) => isRefusal))
    return { code: "no_progress", message: `${tried}, and the model refused the task.` };
  if (isSpent) return { code: "no_progress", message: `${tried}, and ${proposer.name} has nothing more to offer.` };
  if (attempt >= budget.attempts || untried <= 0) return { code: "attempts_exhausted", message: `${tried}.${hint}` };
  return asked >= budget.units
    ? { code: "budget_exhausted", message: `${tried}, which used up --budget-units.${hint}` }
    : undefined;
}
