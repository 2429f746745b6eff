import { basename, dirname } from "node:path";
import type { Reason } from "../../referee/reasons.ts";
import { messageOf } from "../../support/errors.ts";
import { realPath } from "../../support/places.ts";
import { applyToFolder, undoInterruptedApply } from "../../target/apply.ts";
import { readState } from "../../target/disk.ts";
import { withText } from "../../target/snapshot.ts";

/** Why the fix could not be written into the file, if it could not. */
export function applyFix(file: string, original: string, fixed: string): Reason[] {
  const refuse = (why: string): Reason[] => [
    {
      code: "apply_failed",
      message: `The fix is verified, but nothing was written: ${why}. It is in the run's folder.`,
    },
  ];
  try {
    const path = realPath(file);
    undoInterruptedApply(dirname(path));
    const now = readState(path);
    const change = { path: basename(path), before: withText(now, original), after: withText(now, fixed) };
    return applyToFolder(dirname(path), [change]).length > 0 ? refuse(`${file} is no longer what was judged`) : [];
  } catch (error) {
    return refuse(messageOf(error));
  }
}
