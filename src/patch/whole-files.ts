import type { FileChange, FileState, Files } from "./change.ts";
import { BOM, isAllCrlf, toByteString, toBytes, toCrlf } from "./lines.ts";
import { GuardedBase } from "./paths/guarded-base.ts";
import { duplicatePath, withoutLeadingDot } from "./paths/names.ts";
import { settle } from "./settle.ts";

/** The changes in a proposal given as whole files. A `null` content deletes the file. */
export function changesFromFiles(
  files: readonly { path: string; content: string | null }[],
  base: Files,
): FileChange[] {
  const guarded = new GuardedBase(base);
  const wanted = new Map<string, FileState | undefined>();
  for (const file of files) {
    const path = withoutLeadingDot(file.path);
    const before = guarded.read(path);
    if (wanted.has(path)) throw duplicatePath(path);
    wanted.set(path, file.content === null ? undefined : rewrite(before, file.content));
  }
  return settle(wanted, base, guarded);
}

/** Whoever retypes a file cannot see its mode, line endings or BOM, so these carry over. */
function rewrite(before: FileState | undefined, content: string): FileState {
  const old = toByteString(before?.content);
  const typed = toByteString(Buffer.from(content));
  const bom = old.startsWith(BOM) && !typed.startsWith(BOM) ? BOM : "";
  return { content: toBytes(bom + (isAllCrlf(old) ? toCrlf(typed) : typed)), mode: before?.mode ?? "file" };
}
