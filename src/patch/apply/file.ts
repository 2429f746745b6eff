import type { FileState } from "../change.ts";
import { blobId } from "../git/blob-id.ts";
import { applyDelta } from "../git/delta.ts";
import type { BinaryBody } from "../parse/section.ts";
import { doesNotApply, REMAKE } from "./does-not-apply.ts";
import type { Edit } from "./resolve-paths.ts";
import { applyText } from "./text.ts";

const NO_CONTENT = Buffer.alloc(0);
const SHA1_LENGTH = 40;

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
  const content = "data" in body ? applyBinary(body, old, source) : applyText(body, old ?? NO_CONTENT, source);
  if (kind !== "delete") return { content, mode: newMode ?? before?.mode ?? "file" };
  if (content.length > 0) throw doesNotApply(source, `it holds more than the deletion removes. ${REMAKE}`);
  return undefined;
}

/** Like git, takes a lone `@@ -0,0` hunk for a new file even without `/dev/null`. */
function startsFromNothing({ kind, body }: Edit): boolean {
  if (kind !== "modify" || "data" in body) return kind === "create";
  return body.length === 1 && body.every(({ before, statedIndex }) => before.length === 0 && statedIndex === 0);
}

/** Binary data has no context, so the id of the old content is the only guard against a stale patch. */
function applyBinary({ oldId, data }: BinaryBody, old: Buffer | undefined, path: string): Buffer {
  if (old && !(oldId && blobId(old, oldId.length > SHA1_LENGTH ? "sha256" : "sha1").startsWith(oldId))) {
    throw doesNotApply(path, `its content is not the one that the binary patch's index line names. ${REMAKE}`);
  }
  const content = Buffer.isBuffer(data) ? data : applyDelta(data, old ?? NO_CONTENT);
  if (!content) throw doesNotApply(path, `the binary delta does not fit it. ${REMAKE}`);
  return content;
}
