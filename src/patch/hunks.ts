import type { FileChange } from "./change.ts";
import { type Hunk, isBinary, isTypeChange, lineDiffOf } from "./line-diff.ts";
import { toBytes } from "./lines.ts";

export type { Hunk };

/** The runs of changed lines, in order and without context; none for a binary file. */
export function hunksOf(change: FileChange): Hunk[] {
  return lineDiffOf(change).hunks;
}

/** The numbers, from 1, of the lines of `after` that the change wrote. */
export function addedLines(change: FileChange): Set<number> {
  const added = new Set<number>();
  for (const { newStart, newLines } of hunksOf(change)) {
    for (let line = newStart; line < newStart + newLines; line++) added.add(line);
  }
  return added;
}

/** The change with one of its hunks undone. A creation, deletion or type change is one hunk, and is undone whole. */
export function withoutHunk(change: FileChange, hunk: Hunk): FileChange {
  if (!change.before || !change.after || isTypeChange(change)) return { ...change, after: change.before };
  const { before, after } = lineDiffOf(change);
  const restored = run(before, hunk.oldStart, hunk.oldLines);
  const lines = after.toSpliced(hunk.newStart - 1, hunk.newLines, restored);
  return { ...change, after: { mode: change.after.mode, content: toBytes(lines.join("")) } };
}

/** Lines and bytes count what is added plus what is removed. Changed binary content counts in full, as bytes. */
export function sizeOf(changes: readonly FileChange[]): { files: number; lines: number; bytes: number } {
  let lines = 0;
  let bytes = 0;
  for (const change of changes) {
    if (isBinary(change)) bytes += binaryBytes(change);
    const { before, after, hunks } = lineDiffOf(change);
    for (const { oldStart, oldLines, newStart, newLines } of hunks) {
      lines += oldLines + newLines;
      bytes += run(before, oldStart, oldLines).length + run(after, newStart, newLines).length;
    }
  }
  return { files: changes.length, lines, bytes };
}

function binaryBytes({ before, after }: FileChange): number {
  if (before && after?.content.equals(before.content)) return 0;
  return (before?.content.length ?? 0) + (after?.content.length ?? 0);
}

function run(lines: readonly string[], start: number, count: number): string {
  return lines.slice(start - 1, start - 1 + count).join("");
}
