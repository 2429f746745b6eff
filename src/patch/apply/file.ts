import { isUtf8 } from "node:buffer";
import type { FileState } from "../change.ts";
import { hasBlobId } from "../git/blob-id.ts";
import { applyDelta } from "../git/delta.ts";
import type { BinaryBody, TextHunk } from "../parse/section.ts";
import { doesNotApply, REMAKE } from "./does-not-apply.ts";
import type { Edit } from "./resolve-paths.ts";
import { applyText } from "./text.ts";

const NO_CONTENT = Buffer.alloc(0);

/** What one section makes of its source file; `undefined` when it deletes it. */
export function applyToFile(edit: Edit, before: FileState | undefined): FileState | undefined {
  const { kind, source, body, oldMode, newMode } = edit;
  if (!before && !startsFromNothing(edit)) {
    throw doesNotApply(source, "there is no such file. Check the path, or mark a new file with `--- /dev/null`.");
  }
  if (before && oldMode && (before.mode === "symlink") !== (oldMode === "symlink")) {
    throw doesNotApply(source, `it is ${oldMode === "symlink" ? "not " : ""}a symlink. ${REMAKE}`);
  }

  const old = before?.content;
  const content = "data" in body ? applyBinary(edit, body, old) : applyHunks(edit, body, old ?? NO_CONTENT);
  if (kind !== "delete") return { content, mode: newMode ?? before?.mode ?? "file" };
  if (content.length > 0) throw doesNotApply(source, `it holds more than the deletion removes. ${REMAKE}`);
  return undefined;
}

/** Like git, takes a lone `@@ -0,0` hunk for a new file even without `/dev/null`. */
function startsFromNothing({ kind, body }: Edit): boolean {
  if (kind !== "modify" || "data" in body) return kind === "create";
  return body.length === 1 && body.every(({ before, statedIndex }) => before.length === 0 && statedIndex === 0);
}

/** An editor that saves a patch in Windows-1252 changes the lines that it adds, and no context need show it. */
function applyHunks({ source, newId }: Edit, hunks: readonly TextHunk[], old: Buffer): Buffer {
  const content = applyText(hunks, old, source);
  if (isUtf8(content) || !isUtf8(old) || hasBlobId(content, newId)) return content;
  throw doesNotApply(
    source,
    "it adds text that is not UTF-8, and may have been saved in Windows-1252. Make it again with `git diff --output=FILE`, which shows what bytes are meant.",
  );
}

/** Binary data has no context, so the id of the old content is the only guard against a stale patch. */
function applyBinary({ source: path, oldId }: Edit, { data }: BinaryBody, old: Buffer | undefined): Buffer {
  if (old && !hasBlobId(old, oldId)) {
    throw doesNotApply(path, `its content is not the one that the binary patch's index line names. ${REMAKE}`);
  }
  const content = Buffer.isBuffer(data) ? data : applyDelta(data, old ?? NO_CONTENT);
  if (!content) throw doesNotApply(path, `the binary delta does not fit it. ${REMAKE}`);
  return content;
}
