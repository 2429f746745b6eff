import { firstLine } from "../../support/text.ts";
import type { Reason } from "../reasons.ts";
import type { Shift } from "./compare.ts";
import { codeOfInterruption } from "./observations.ts";

/** Why a test that had to pass does not. */
export function describeLoss(shift: Shift): Reason {
  const { id, before, after } = shift;
  const place = placeOf(shift);
  if (!after)
    return { code: "test_missing", ...place, message: `${id} ran on the base, and does not run with the patch.` };
  if (after.outcome !== "failed") {
    const how = after.outcome === "expected_failure" ? "marked as expected to fail" : "skipped";
    return { code: "test_skipped", ...place, message: `With the patch, ${id} is ${how}, which is no pass.` };
  }
  const why = firstLine(after.message);
  if (after.interruption)
    return { code: codeOfInterruption(after.interruption), ...place, message: `With the patch, ${id} ${why}.` };
  if (before?.outcome === "failed") return { code: "still_failing", ...place, message: `${id} still fails: ${why}` };
  if (after.kind === "group") {
    const message = `With the patch, ${id === "." ? "the project" : id} cannot load its tests: ${why}`;
    return { code: "collection_error", ...place, message };
  }
  return {
    code: "regression",
    ...place,
    message: `${id} ${before?.outcome === "passed" ? "passed on the base and now " : ""}fails: ${why}`,
  };
}

export function placeOf({ id, before, after }: Shift): Pick<Reason, "test" | "file"> {
  return { test: id, file: (after ?? before)?.file || undefined };
}
