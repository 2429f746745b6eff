import { z } from "zod";
import { runResultSchema } from "../evidence/result.ts";
import { type Proposer, proposerOptions } from "../proposers/proposer.ts";
import { prepareProposer } from "../proposers/providers.ts";
import { race } from "../proposers/race.ts";
import { chooseSources, sourceOptions } from "../proposers/sources.ts";
import { nothingCouldRun } from "../referee/judge/set-aside.ts";
import { arrange, type Reason } from "../referee/reasons.ts";
import type { Referee } from "../referee/referee.ts";
import { budgetOptions, settleBudget } from "../search/budget.ts";
import type { Candidate } from "../search/candidate.ts";
import type { Court } from "../search/court.ts";
import { searchInRounds } from "../search/rounds.ts";
import { chooseWinner } from "./choose.ts";
import { defineOperation } from "./operation.ts";
import { runOptions } from "./options.ts";
import { nothingToRepair, reproduceIssue } from "./reproduce-issue.ts";
import { takeRoad } from "./road.ts";

const repairOptions = runOptions.extend({
  ...proposerOptions.shape,
  ...budgetOptions.shape,
  ...sourceOptions.shape,
  apply: z.boolean().default(false),
});

/** Asks for patches until one really fixes the failure. */
export const repair = defineOperation(repairOptions, runResultSchema, (options, context) =>
  takeRoad("repair", options, context, async (session, target) => {
    const endsAt = options.maxWallSeconds && performance.now() + options.maxWallSeconds * 1000;
    const pinned = session.pin(target);
    const { sources, chosenBy, isFallback } = chooseSources(options);
    const budget = settleBudget(options, pinned.policy.max_attempts, sources.length);
    const makers = await Promise.all(sources.map((source) => prepareProposer(source, options)));
    const reproduced = await session.reproduce(pinned, { passed: options.passPath, mayReuse: true, racing: true });
    const { maxCandidateBytes, issue } = options;
    const entrantsFor = (referee: Referee): Proposer[] =>
      makers.map((make) => make({ ...reproduced, referee, maxCandidateBytes, endsAt, purse: budget.purse }));
    let { referee } = reproduced;
    const entrants = entrantsFor(referee);
    let proposer = race(entrants);
    if (isFallback)
      session.notes.push("No provider was named, so patchwarden searched for a small edit itself, with no model.");
    if (chosenBy) session.notes.push(`No provider was named, so ${chosenBy} chose ${proposer.name}.`);
    session.search = { proposer, budget };

    const unknown = referee.unknownTests();
    if (unknown.length > 0) return unknown;
    const hasFailure = referee.targets.length + referee.sealedFailures.length > 0;
    const { adviser } = proposer;
    if (!hasFailure && !(issue && adviser)) {
      const unrun = nothingCouldRun(referee.baseline.run.results, referee.demands);
      return [unrun ?? nothingToRepair(issue ? " No model is in the run to write a test for the issue." : "")];
    }

    for (const { name, model, destination = null } of entrants)
      session.emit({ type: "proposer_chosen", provider: name, model, destination, chosenBy });
    if (!hasFailure && issue && adviser) {
      const outcome = await reproduceIssue(session, pinned, reproduced, { issue, adviser });
      if ("code" in outcome) return [outcome];
      referee = outcome;
      // Each proposer has to see the base as it now is.
      proposer = race(entrantsFor(referee));
      session.search.proposer = proposer;
    }
    const court = session.openCourt(referee, { mayEditTests: false, racing: true, workers: budget.workers });
    const stop = await searchInRounds({
      referee,
      court,
      proposer,
      budget,
      signal: session.signal,
      deadline: session.deadline,
      emit: session.emit,
    });
    if (stop) return await whyNoneWasSelected(stop, court, referee.breakdown);
    session.notes.push(...objectionsIn(court).map(({ message }) => message));
    session.winner = await chooseWinner(session, referee, court, proposer.adviser);
    return session.winner?.ruling.reasons ?? [];
  }),
);

function objectionsIn({ candidates }: Court): Reason[] {
  return arrange(candidates.flatMap(({ objection }) => objection ?? []));
}

export async function whyNoneWasSelected(stop: Reason, court: Court, breakdown?: Reason): Promise<Reason[]> {
  const said = ({ index, ruling }: Candidate): Reason[] =>
    ruling.reasons.map((reason) => ({ ...reason, message: `Candidate ${index}: ${reason.message}` }));
  const doubtful = await court.firstDoubtful();
  const forReview = [...(doubtful ? said(doubtful) : []), ...objectionsIn(court)];
  if (forReview.length > 0) return forReview;
  if (breakdown) return [{ code: breakdown.code, message: breakdown.message }];
  const { candidates } = court;
  const wasJudged = ({ ruling }: Candidate): boolean =>
    ruling.verdict !== "inconclusive" && ruling.reasons[0]?.code !== "provider_error";
  const judged = candidates.filter(wasJudged);
  const firstReasons = (judged.length > 0 ? judged : candidates).flatMap((candidate) => said(candidate).slice(0, 1));
  return arrange([
    judged.length > 0 ? stop : { code: "nothing_judged", message: "No candidate could be judged." },
    ...firstReasons,
  ]);
}
