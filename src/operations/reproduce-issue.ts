import type { Adviser } from "../proposers/adviser.ts";
import type { Reason } from "../referee/reasons.ts";
import type { Referee } from "../referee/referee.ts";
import { firstLine } from "../support/text.ts";
import { type Pinned, withModelTest } from "./pin.ts";
import type { Reproduced, Session } from "./session.ts";

export function nothingToRepair(tried = ""): Reason {
  return {
    code: "no_failure_reproduced",
    message: `No test that counts fails on the base, so there is nothing to repair.${tried} Write a test that shows the bug, and run again.`,
  };
}

/** Has the model write a test for the issue. Gives the referee that judges by it from now on, or why there is none. */
export async function reproduceIssue(
  session: Session,
  pinned: Pinned,
  { referee, workshop }: Reproduced,
  { issue, adviser }: { readonly issue: string; readonly adviser: Adviser },
): Promise<Referee | Reason> {
  const { writeReproduction } = await import("../search/reproduction.ts");
  const { accepted, faults } = await writeReproduction(session.counsel(referee, adviser), issue, (test) =>
    session.convene(withModelTest(pinned, test), workshop, { racing: true }),
  );
  const tries = faults.map((fault, at) => `(${at + 1}) ${firstLine(fault).replace(/\.$/, "")}.`).join(" ");
  if (!accepted) return nothingToRepair(` No usable test for the issue came from the model: ${tries}`);
  if (faults.length > 0) session.notes.push(`The model's earlier tests for the issue were refused: ${tries}`);
  session.adopt(withModelTest(pinned, accepted.test), accepted.referee);
  return accepted.referee;
}
