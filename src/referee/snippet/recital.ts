import type { Reason } from "../reasons.ts";
import { Inquiry, readsInput, type Suspect, someOf } from "./inquiry.ts";
import { spread } from "./levers.ts";
import { lineageOf } from "./lineage.ts";
import { isLiteral } from "./tokens.ts";
import { isAllWording } from "./vocabulary.ts";

const mostCases = 6;

/** Whether a candidate that passes recites its output instead of working it out. It asks by changing things. */
export async function findRecital(suspect: Suspect): Promise<Reason | undefined> {
  const lineage = lineageOf(suspect.original, suspect.candidate);
  if (lineage.addedLiterals.length === 0 && !lineage.isCutShort) return undefined;
  const inquiries = spread(suspect.fixed, mostCases).map((fixed) => new Inquiry(suspect, lineage, fixed));
  const { original, wording } = lineage;
  const computes =
    original.some((token) => (isLiteral(token) ? !wording.has(token) : readsInput(token))) ||
    suspect.cases.some(({ epilogue }) => epilogue);
  const isConstant =
    !lineage.dropsLogic &&
    isAllWording(
      lineage,
      suspect.fixed.map(({ after }) => after.stdout),
    );
  if (computes && !isConstant && !(await someOf(inquiries, (inquiry) => inquiry.responds()))) {
    return {
      code: "prints_expected_output",
      message:
        "The candidate only prints the expected text. Given other input or other data, it works out no other answer.",
    };
  }
  // With nothing to work from, a missing value can only be given.
  if (!computes && lineage.onlyAdds && !lineage.isCutShort) return undefined;
  for (const inquiry of inquiries) {
    const doubt = await inquiry.findPlanted();
    if (doubt) return doubt;
  }
  return undefined;
}
