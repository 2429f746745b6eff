import type { Hunk, LineDiff } from "../line-diff.ts";

const CONTEXT = 3;

/** Hunks so close that their context would touch, and so are printed under one header. */
interface Group {
  readonly first: Hunk;
  last: Hunk;
  readonly hunks: Hunk[];
}

export function formatTextHunks(diff: LineDiff): string {
  const groups: Group[] = [];
  for (const hunk of diff.hunks) {
    const open = groups.at(-1);
    if (open && hunk.oldStart - (open.last.oldStart + open.last.oldLines) <= 2 * CONTEXT) {
      open.hunks.push(hunk);
      open.last = hunk;
    } else groups.push({ first: hunk, last: hunk, hunks: [hunk] });
  }
  return groups.map((group) => formatGroup(group, diff)).join("");
}

function formatGroup({ first, last, hunks }: Group, { before, after }: LineDiff): string {
  const leading = Math.min(CONTEXT, first.oldStart - 1);
  const trailing = Math.min(CONTEXT, before.length + 1 - (last.oldStart + last.oldLines));
  const oldRange = range(first.oldStart - leading, last.oldStart + last.oldLines + trailing);
  const newRange = range(first.newStart - leading, last.newStart + last.newLines + trailing);

  let text = `@@ -${oldRange} +${newRange} @@\n`;
  let next = first.oldStart - leading;
  for (const { oldStart, oldLines, newStart, newLines } of hunks) {
    text += marked(" ", before, next, oldStart - next);
    text += marked("-", before, oldStart, oldLines) + marked("+", after, newStart, newLines);
    next = oldStart + oldLines;
  }
  return text + marked(" ", before, next, trailing);
}

/** An empty range is numbered by the line before it. */
function range(start: number, end: number): string {
  const count = end - start;
  return count === 1 ? `${start}` : `${count === 0 ? start - 1 : start},${count}`;
}

function marked(sign: " " | "-" | "+", lines: readonly string[], start: number, count: number): string {
  return lines
    .slice(start - 1, start - 1 + count)
    .map((line) => (line.endsWith("\n") ? sign + line : `${sign}${line}\n\\ No newline at end of file\n`))
    .join("");
}
