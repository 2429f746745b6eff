import { excerpt } from "../excerpt.ts";
import { PatchError } from "../patch-error.ts";

export const REMAKE = "Make the patch again from the current files.";

export function doesNotApply(path: string, problem: string): PatchError {
  return new PatchError("patch_does_not_apply", `The patch does not apply to ${excerpt(path)}: ${problem}`, path);
}
