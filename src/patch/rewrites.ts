import { withoutBom } from "../support/user-file.ts";
import { doesNotApply } from "./apply/does-not-apply.ts";
import type { FileChange, FileState, Files } from "./change.ts";
import type { Rewrites, TextEdit } from "./edits/edit.ts";
import { bare } from "./edits/indentation.ts";
import { replaceIn } from "./edits/replace.ts";
import { BOM, toByteString, toBytes } from "./lines.ts";
import { GuardedBase } from "./paths/guarded-base.ts";
import { duplicatePath, withoutLeadingDot } from "./paths/names.ts";
import { settle } from "./settle.ts";
import { changesFromFiles } from "./whole-files.ts";

/**
 * The changes that edits and whole files make together. Each edit sees the result of those before it.
 * A file outside `base.paths` is refused unread, since both an error and a diff would quote it to the proposer.
 */
export function changesFromRewrites({ edits, files }: Rewrites, base: Files): FileChange[] {
  const guarded = new GuardedBase(base);
  const withheld = [...edits, ...files]
    .map(({ path }) => withoutLeadingDot(path))
    .find((path) => guarded.read(path) && !base.paths.has(path));
  if (withheld !== undefined) throw doesNotApply(withheld, "the file is ignored or secret. Leave it alone.");

  const wanted = new Map(changesFromFiles(files, base).map(({ path, after }) => [path, after]));
  const givenWhole = new Set(wanted.keys());
  for (const [at, edit] of edits.entries()) {
    const path = withoutLeadingDot(edit.path);
    if (givenWhole.has(path)) throw duplicatePath(path);
    wanted.set(path, edited(wanted.get(path) ?? guarded.read(path), { ...edit, path }, `edit ${at + 1}`));
  }
  return settle(wanted, base, guarded);
}

function edited(before: FileState | undefined, edit: TextEdit, label: string): FileState {
  const refuse = (problem: string): Error => doesNotApply(edit.path, `${label} ${problem}`);
  const inBytes = (typed: string): string => toByteString(Buffer.from(withoutBom(typed)));
  const [search, replace, old] = [inBytes(edit.search), inBytes(edit.replace), toByteString(before?.content)];
  if (before?.mode === "symlink") throw refuse("is to a symlink. Edit the file that it leads to.");
  if (bare(search) === "") {
    if (bare(old) !== "") throw refuse("has no text to place it by. Add the lines around the change.");
    return { content: toBytes(replace), mode: before?.mode ?? "file" };
  }
  if (!before) throw refuse("names no file of the project. Check the path.");
  const bom = old.startsWith(BOM) ? BOM : "";
  const result = replaceIn(old.slice(bom.length), { ...edit, search, replace });
  if ("problem" in result) throw refuse(result.problem);
  return { content: toBytes(bom + result.text), mode: before.mode };
}
