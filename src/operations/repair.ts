import { z } from "zod";
import { runResultSchema } from "../evidence/result.ts";
import { proposerOptions } from "../proposers/proposer.ts";
import { prepareProposer, providerNames } from "../proposers/providers.ts";
import { arrange, type Reason } from "../referee/reasons.ts";
import { budgetOptions, settleBudget } from "../search/budget.ts";
import { type Candidate, select } from "../search/candidate.ts";
import type { Court } from "../search/court.ts";
import { searchInRounds } from "../search/rounds.ts";
import { defineOperation } from "./operation.ts";
import { runOptions } from "./options.ts";
import { takeRoad } from "./road.ts";

const repairOptions = runOptions.extend({
  ...proposerOptions.shape,
  ...budgetOptions.shape,
  provider: z.enum(providerNames).optional(),
  apply: z.boolean().default(false),
});

const nothingToRepair: Reason = {
  code: "no_failure_reproduced",
  message:
    "No test that counts fails on the base, so there is nothing to repair. Write a test that shows the bug, and run again.",
};

/** Asks for patches until one really fixes the failure. */
export const repair = defineOperation(repairOptions, runResultSchema, (options, context) =>
  takeRoad("repair", options, context, async (session, target) => {
    const endsAt = options.maxWallSeconds && performance.now() + options.maxWallSeconds * 1000;
    const pinned = session.pin(target);
    const budget = settleBudget(options, pinned.policy.max_attempts);
    const makeProposer = await prepareProposer(options.provider, options);
    const reproduced = await session.reproduce(pinned, { passed: options.passPath, mayReuse: true, racing: true });
    const { referee } = reproduced;
    const proposer = makeProposer({ ...reproduced, maxCandidateBytes: options.maxCandidateBytes, endsAt });
    if (proposer.name === "search" && !options.provider)
      session.notes.push("No provider was named, so patchwarden searched for a small edit itself, with no model.");
    session.search = { proposer, budget };

    const unknown = referee.unknownTests();
    if (unknown.length > 0) return unknown;
    if (referee.targets.length + referee.sealedFailures.length === 0) return [nothingToRepair];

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
    return stop ? await whyNoneWasSelected(stop, court) : (select(court.candidates)?.ruling.reasons ?? []);
  }),
);

async function whyNoneWasSelected(stop: Reason, court: Court): Promise<Reason[]> {
  const said = ({ index, ruling }: Candidate): Reason[] =>
    ruling.reasons.map((reason) => ({ ...reason, message: `Candidate ${index}: ${reason.message}` }));
  const doubtful = await court.firstDoubtful();
  if (doubtful) return said(doubtful);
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
