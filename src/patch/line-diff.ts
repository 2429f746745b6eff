import { diffArrays } from "diff";
import { rememberedWeakly } from "../support/collections.ts";
import type { FileChange } from "./change.ts";
import { splitLines, toByteString } from "./lines.ts";

/** The search takes time quadratic in this. Lines found on one side only do not count towards it. */
const MAX_EDIT_LENGTH = 2000;

/**
 * A run of changed lines without context, numbered from 1. On a side with no lines, the start is the line that
 * follows the gap, so `lines.slice(start - 1, start - 1 + count)` always gives that side.
 */
export interface Hunk {
  readonly oldStart: number;
  readonly oldLines: number;
  readonly newStart: number;
  readonly newLines: number;
}

export interface LineDiff {
  readonly before: readonly string[];
  readonly after: readonly string[];
  readonly hunks: Hunk[];
}

type Match = readonly [oldIndex: number, newIndex: number];

export function isBinary({ before, after }: FileChange): boolean {
  return [before, after].some((state) => state?.content.includes(0));
}

/** A file that becomes a symlink, or the reverse. */
export function isTypeChange({ before, after }: FileChange): boolean {
  return before !== undefined && after !== undefined && (before.mode === "symlink") !== (after.mode === "symlink");
}

/** A binary change has no lines. */
export const lineDiffOf = rememberedWeakly(compare);

function compare(change: FileChange): LineDiff {
  if (isBinary(change)) return { before: [], after: [], hunks: [] };
  const before = splitLines(toByteString(change.before?.content));
  const after = splitLines(toByteString(change.after?.content));
  const { head, tail } = isTypeChange(change) ? { head: 0, tail: 0 } : commonEnds(before, after);
  const [old = [], fresh = []] = [before, after].map((lines) => lines.slice(head, lines.length - tail));
  const matches = isTypeChange(change) ? [] : linesThatStay(old, fresh);
  matches.push([old.length, fresh.length]);

  const hunks: Hunk[] = [];
  let oldNext = head;
  let newNext = head;
  for (const [oldAt, newAt] of matches) {
    const [oldIndex, newIndex] = [head + oldAt, head + newAt];
    const oldLines = oldIndex - oldNext;
    const newLines = newIndex - newNext;
    if (oldLines + newLines > 0) hunks.push({ oldStart: oldNext + 1, oldLines, newStart: newNext + 1, newLines });
    oldNext = oldIndex + 1;
    newNext = newIndex + 1;
  }
  return { before, after, hunks };
}

/** Most changes are a few lines in a long file, and need no search outside those. */
function commonEnds(before: readonly string[], after: readonly string[]): { head: number; tail: number } {
  const most = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < most && before[head] === after[head]) head++;
  while (head + tail < most && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return { head, tail };
}

/** The lines that stay, in order. None when the search is given up, which makes one hunk that replaces all. */
export function linesThatStay(before: readonly string[], after: readonly string[]): Match[] {
  const old = sharedWith(before, after);
  const fresh = sharedWith(after, before);
  const parts = diffArrays(old.lines, fresh.lines, { maxEditLength: MAX_EDIT_LENGTH }) ?? [];

  const matches: Match[] = [];
  let oldAt = 0;
  let newAt = 0;
  for (const { added, removed, count } of parts) {
    for (let step = 0; !added && !removed && step < count; step++) {
      matches.push([old.indexes[oldAt + step] as number, fresh.indexes[newAt + step] as number]);
    }
    if (!added) oldAt += count;
    if (!removed) newAt += count;
  }
  return matches;
}

/** Only a line found on both sides can stay, so a long new block costs the search nothing. */
function sharedWith(lines: readonly string[], others: readonly string[]): { lines: string[]; indexes: number[] } {
  const known = new Set(others);
  return {
    lines: lines.filter((line) => known.has(line)),
    indexes: lines.flatMap((line, index) => (known.has(line) ? index : [])),
  };
}
