import type { ReasonCode, Verdict } from "../referee/reasons.ts";
import type { RunResult } from "./result.ts";

const forPatch: Readonly<Record<Verdict, string>> = {
  verified: "The patch fixes the failure.",
  rejected: "The patch is not an acceptable fix.",
  needs_review: "The patch may be right, but only a person can say.",
  unproven: "No fix is claimed.",
  inconclusive: "Nothing could be judged.",
};

/** Here something may well have been judged. */
const forInterruptions: Readonly<Partial<Record<ReasonCode, string>>> = {
  apply_failed: "A fix was selected, but could not be applied.",
  target_changed: "The project changed during the run.",
  cancelled: "The run did not finish.",
};

const forObjections: Readonly<Partial<Record<ReasonCode, string>>> = {
  test_disputed: "No candidate was selected. The proposer thinks that a test is wrong, which only a person can say.",
  cannot_fix: "No candidate was selected. The proposer found no honest fix, and says why.",
};

interface Ending extends Pick<RunResult, "operation" | "verdict" | "selected_index" | "applied"> {
  readonly reasons: readonly { readonly code: string }[];
}

/** The verdict in plain words, for the terminal, the report and the page alike. */
export function outcomeOf({ operation, verdict, reasons: [first], selected_index, applied }: Ending): string {
  const special = Object.entries({ ...forInterruptions, ...forObjections }).find(([code]) => code === first?.code)?.[1];
  if (special) return special;
  if (operation === "verify" || operation === "snippet" || verdict === "inconclusive") return forPatch[verdict];
  if (operation === "check") return verdict === "unproven" ? "The tests pass." : "The tests do not pass.";
  if (verdict === "verified")
    return `Candidate ${selected_index} fixes the failure${applied ? ", and is now in your working tree" : ""}.`;
  return verdict === "needs_review" ? "No candidate was selected, but one may be right." : "No candidate was selected.";
}
