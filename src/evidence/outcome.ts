import type { Verdict } from "../referee/reasons.ts";
import type { RunResult } from "./result.ts";

const forPatch: Readonly<Record<Verdict, string>> = {
  verified: "The patch fixes the failure.",
  rejected: "The patch is not an acceptable fix.",
  needs_review: "The patch may be right, but only a person can say.",
  unproven: "No fix is claimed.",
  inconclusive: "Nothing could be judged.",
};

/** The verdict in plain words, for the terminal and the report alike. */
export function outcomeOf({
  operation,
  verdict,
  selected_index,
  applied,
}: Pick<RunResult, "operation" | "verdict" | "selected_index" | "applied">): string {
  if (operation === "verify" || verdict === "inconclusive") return forPatch[verdict];
  if (operation === "check") return verdict === "unproven" ? "The tests pass." : "The tests do not pass.";
  if (verdict === "verified")
    return `Candidate ${selected_index} fixes the failure${applied ? ", and is now in your working tree" : ""}.`;
  return verdict === "needs_review" ? "No candidate was selected, but one may be right." : "No candidate was selected.";
}
