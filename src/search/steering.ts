import type { ReasonCode } from "../referee/reasons.ts";
import type { Candidate } from "./candidate.ts";
import { feedbackOn } from "./prompt.ts";

/** Best first: some failures fixed and nothing broken, then a fix that breaks something else. */
const signsOfProgress: readonly ReasonCode[] = ["partial_fix", "regression"];
const mostLeads = 3;

/** The candidates that are worth refining, best first, and of equals the latest. */
export function leadsAmong(candidates: readonly Candidate[]): Candidate[] {
  const fixesSomething = ({ ruling }: Candidate): boolean =>
    !ruling.reasons.some(({ code }) => code === "still_failing");
  return signsOfProgress
    .flatMap((sign) => candidates.filter(({ ruling }) => ruling.reasons[0]?.code === sign).reverse())
    .filter(fixesSomething)
    .slice(0, mostLeads);
}

interface Place {
  readonly attempt: number;
  readonly seat: number;
  readonly leads: readonly Candidate[];
}

/** What ends one seat's prompt. Two seats in three refine a lead, if there is one; the rest start afresh. */
export function directionFor({ attempt, seat, leads }: Place): string {
  if (attempt === 1) return "";
  const lead = seat % 3 === 2 ? undefined : leads[(seat - Math.floor(seat / 3)) % leads.length];
  const direction = lead
    ? `This candidate came close. Keep what is right in it and mend the rest. Your change starts from the original files, so it has to include that part.\n${feedbackOn(lead).slice(0, 4000)}`
    : "Unless an earlier candidate failed only for its form, look for a cause or a fix that none of them tried.";
  return `\n\n# Direction\n${direction.replaceAll("\0", "")}`;
}

/** Whether two candidates have come to the same verified fix. */
export function isWinnerClear(candidates: readonly Candidate[]): boolean {
  return candidates.some(
    ({ ruling, likeness, index }) =>
      ruling.verdict === "verified" && candidates.some((other) => other.index !== index && other.likeness === likeness),
  );
}
