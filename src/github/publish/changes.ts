import { readFileSync } from "node:fs";
import { join } from "node:path";
import { applyPatch } from "../../patch/apply.ts";
import type { FileState, Files } from "../../patch/change.ts";
import { blobId } from "../../patch/git/blob-id.ts";
import { toByteString, toBytes, toCrlf } from "../../patch/lines.ts";
import { ifPresent, messageOf, SetupError } from "../../support/errors.ts";
import { Snapshot } from "../../target/snapshot.ts";

/** What a run's patch, with any for its lockfiles, makes of a commit's files. `undefined` deletes one. */
export function filesToCommit(runFolder: string, committed: Files): Map<string, FileState | undefined> {
  const patches = ["repair.patch", "lockfile.patch"].flatMap(
    (name) => ifPresent(() => [readFileSync(join(runFolder, name))]) ?? [],
  );
  // A `core.autocrlf` checkout has other line ends than its commit. The patch names the blob that it was made from.
  const converted = new Set<string>();
  const asCheckedOut = (path: string): FileState | undefined => {
    const state = committed.read(path);
    if (!state?.content.includes("\n") || state.content.includes("\r")) return state;
    const content = toBytes(toCrlf(toByteString(state.content)));
    if (!patches.some((patch) => patch.includes(`\nindex ${blobId(content, "sha1")}..`))) return state;
    converted.add(path);
    return { ...state, content };
  };
  const asCommitted = (path: string, state: FileState | undefined): FileState | undefined =>
    state && converted.has(path)
      ? { ...state, content: toBytes(toByteString(state.content).replaceAll("\r\n", "\n")) }
      : state;
  try {
    const base = new Snapshot({ paths: committed.paths, read: asCheckedOut });
    const { layer } = patches.reduce((files, patch) => files.with(applyPatch(patch, files)), base);
    return new Map([...layer].map(([path, state]) => [path, asCommitted(path, state)]));
  } catch (error) {
    throw new SetupError(
      "target_mismatch",
      `The fix does not fit the commit's own files, as in a submodule or under Git LFS. Commit it by hand. ${messageOf(error)}`,
    );
  }
}
