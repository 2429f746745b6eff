import type { Adviser } from "../proposers/adviser.ts";
import type { Referee } from "../referee/referee.ts";
import { type Candidate, select } from "../search/candidate.ts";
import type { Court } from "../search/court.ts";
import { whyItLost } from "../search/ranking.ts";
import type { Session } from "./session.ts";

/** The best of the verified candidates, trimmed where a model or an agent wrote it. */
export async function chooseWinner(
  session: Session,
  referee: Referee,
  court: Court,
  adviser: Adviser | undefined,
): Promise<Candidate | undefined> {
  const best = await bestVerified(session, referee, court, adviser);
  if (!best?.mayBeTrimmed) return best;
  const { trim } = await import("../search/trim.ts");
  const { ranking } = session.search;
  const { winner, notes } = await trim(best, { referee, court, ranking, deadline: session.deadline });
  session.notes.push(...notes);
  return winner;
}

/** With no model to ask, that is the smallest. */
async function bestVerified(
  session: Session,
  referee: Referee,
  { candidates }: Court,
  adviser: Adviser | undefined,
): Promise<Candidate | undefined> {
  if (!adviser || candidates.filter(({ ruling }) => ruling.verdict === "verified").length < 2)
    return select(candidates);
  const { rankVerified } = await import("../search/selection.ts");
  const ranking = await rankVerified(session.counsel(referee, adviser), candidates);
  session.search.ranking = ranking;
  const [first, second] = ranking.groups;
  const lead = first && second ? [`Candidate ${second.index} is verified too. ${whyItLost(second, first)}`] : [];
  session.notes.push(...lead, ...ranking.skipped);
  return candidates.find(({ index }) => index === first?.index);
}
