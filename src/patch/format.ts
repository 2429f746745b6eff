import { deflateSync } from "node:zlib";
import { type FileChange, type FileState, gitModes, sameState } from "./change.ts";
import { formatTextHunks } from "./format/text-hunks.ts";
import { encodeBase85Lines } from "./git/base85.ts";
import { blobId } from "./git/blob-id.ts";
import { quoteName } from "./git/quoting.ts";
import { isBinary, isTypeChange, lineDiffOf } from "./line-diff.ts";
import { toBytes } from "./lines.ts";
import { asPrefix } from "./paths/names.ts";

const NO_BLOB = "0".repeat(40);

/** A git diff that `git apply` turns into exactly these changes. `prefix` is put before each path. */
export function formatPatch(changes: readonly FileChange[], options: { prefix?: string } = {}): Buffer {
  const prefix = asPrefix(options.prefix);
  const sections = changes
    .filter(({ before, after }) => !sameState(before, after))
    .flatMap(splitTypeChange)
    .map((change) => toBytes(formatSection(change, prefix + change.path)));
  return Buffer.concat(sections);
}

/** Git has no header for a type change: it deletes the path and adds it again. */
function splitTypeChange(change: FileChange): FileChange[] {
  if (!isTypeChange(change)) return [change];
  return [
    { ...change, after: undefined },
    { ...change, before: undefined },
  ];
}

function formatSection(change: FileChange, path: string): string {
  const { before, after } = change;
  const oldName = quoteName(`a/${path}`);
  const newName = quoteName(`b/${path}`);
  const header = `diff --git ${oldName} ${newName}\n${modeLines(change)}`;
  if (before && after?.content.equals(before.content)) return header;

  const keptMode = before && before.mode === after?.mode ? ` ${gitModes[before.mode]}` : "";
  const indexed = `${header}index ${idOf(before)}..${idOf(after)}${keptMode}\n`;
  // The second block lets `git apply -R` undo the change.
  if (isBinary(change)) return `${indexed}GIT binary patch\n${binaryBlock(after)}${binaryBlock(before)}`;

  const hunks = formatTextHunks(lineDiffOf(change));
  if (hunks === "") return indexed;
  // The tab shows where a name with spaces ends.
  const end = path.includes(" ") ? "\t" : "";
  return `${indexed}--- ${before ? oldName + end : "/dev/null"}\n+++ ${after ? newName + end : "/dev/null"}\n${hunks}`;
}

function modeLines({ before, after }: FileChange): string {
  const oldMode = before && gitModes[before.mode];
  const newMode = after && gitModes[after.mode];
  if (!oldMode) return `new file mode ${newMode}\n`;
  if (!newMode) return `deleted file mode ${oldMode}\n`;
  return oldMode === newMode ? "" : `old mode ${oldMode}\nnew mode ${newMode}\n`;
}

/** In full, because git applies no binary patch with shortened ids. */
function idOf(state: FileState | undefined): string {
  return state ? blobId(state.content, "sha1") : NO_BLOB;
}

function binaryBlock(state: FileState | undefined): string {
  const content = state?.content ?? Buffer.alloc(0);
  return `literal ${content.length}\n${encodeBase85Lines(deflateSync(content))}\n`;
}
