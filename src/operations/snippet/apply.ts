import { basename, dirname } from "node:path";
import type { Reason } from "../../referee/reasons.ts";
import { messageOf } from "../../support/errors.ts";
import { realPath } from "../../support/places.ts";
import { textIn, withoutBom } from "../../support/user-file.ts";
import { applyToFolder } from "../../target/apply.ts";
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
    const now = readState(path);
    const text = now && textIn(now.content);
    const isAsJudged = text && "value" in text && text.value === withoutBom(original);
    const mark = now?.content.toString().startsWith("\ufeff") ? "\ufeff" : "";
    const change = { path: basename(path), before: now, after: withText(now, mark + withoutBom(fixed)) };
    const isWritten = isAsJudged && applyToFolder(dirname(path), [change]).length === 0;
    return isWritten ? [] : refuse(`${file} is no longer what was judged`);
  } catch (error) {
    return refuse(messageOf(error));
  }
}
