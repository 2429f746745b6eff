import type { FileState } from "../change.ts";
import { duplicatePath } from "../paths/names.ts";
import { doesNotApply } from "./does-not-apply.ts";
import { applyToFile } from "./file.ts";
import type { Edit } from "./resolve-paths.ts";

type Read = (path: string) => FileState | undefined;

/**
 * The states that one diff leaves at the paths it touches. Every section reads the tree as it was before the diff,
 * so two files can swap names, and a file can be both copied and changed.
 */
export function applyDiff(edits: readonly Edit[], read: Read): Map<string, FileState | undefined> {
  const consumers = byPath(edits, (edit) => (edit.kind === "create" || edit.kind === "copy" ? undefined : edit.source));
  const producers = byPath(edits, (edit) => (edit.kind === "delete" ? undefined : edit.path));

  const states = new Map<string, FileState | undefined>();
  for (const [path, edit] of consumers) {
    const successor = producers.get(path);
    if (edit.kind === "delete" && successor?.kind === "create" && !changesType(edit, successor)) {
      throw duplicatePath(path);
    }
    states.set(path, edit.kind === "delete" ? applyToFile(edit, read(path)) : undefined);
  }
  for (const [path, edit] of producers) {
    if (!consumers.has(path) && read(path)) {
      throw doesNotApply(path, "the file already exists. Write the change as a diff against it.");
    }
    states.set(path, applyToFile(edit, edit.kind === "create" ? undefined : read(edit.source)));
  }
  return states;
}

function byPath(edits: readonly Edit[], pathOf: (edit: Edit) => string | undefined): Map<string, Edit> {
  const found = new Map<string, Edit>();
  for (const edit of edits) {
    const path = pathOf(edit);
    if (path === undefined) continue;
    if (found.has(path)) throw duplicatePath(path);
    found.set(path, edit);
  }
  return found;
}

function changesType(deletion: Edit, creation: Edit): boolean {
  return (deletion.oldMode === "symlink") !== (creation.newMode === "symlink");
}
