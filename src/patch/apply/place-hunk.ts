import { excerptOfBytes } from "../excerpt.ts";
import { toBytes } from "../lines.ts";
import type { TextHunk } from "../parse/section.ts";
import { REMAKE } from "./does-not-apply.ts";
import type { LineSearch } from "./line-search.ts";

export type Placement = { readonly start: number } | { readonly problem: string };

const ALREADY_APPLIED = "seems to be applied already, or reversed. Check which version the patch was made from.";

/** Puts a hunk where git would. One that git would refuse for its form goes only where there is no doubt. */
export function placeHunk(hunk: TextHunk, file: LineSearch): Placement {
  if (hunk.before.length === 0) return placeBareInsertion(hunk, file);
  if (hunk.recounted || !hunk.hasContext) return placeBeyondDoubt(hunk, file);

  // A diff leaves out trailing context only at the end of a file, and numbers a hunk 1 only at its top.
  const atTop = hunk.statedIndex === 0;
  if (atTop || !hunk.endsInContext) {
    const edge = hunk.endsInContext ? 0 : file.lines.length - hunk.before.length;
    const fitsEdge = (!atTop || edge === 0) && file.matchesAt(hunk.before, edge);
    return fitsEdge ? { start: edge } : placeBeyondDoubt(hunk, file);
  }
  if (file.matchesAt(hunk.before, hunk.statedIndex)) return { start: hunk.statedIndex };
  const [start] = file.find(hunk.before, hunk.statedIndex);
  return start === undefined ? { problem: whyNoMatch(hunk, file) } : { start };
}

function placeBareInsertion({ statedIndex, recounted }: TextHunk, file: LineSearch): Placement {
  if (file.lines.length === 0 && statedIndex <= 1) return { start: 0 };
  if (!recounted && statedIndex <= file.lines.length) return { start: statedIndex };
  return { problem: "has wrong numbers and no context to place it by. Add the lines around the change." };
}

function placeBeyondDoubt(hunk: TextHunk, file: LineSearch): Placement {
  const { before, statedIndex } = hunk;
  const [start, rival] = file.matchesAt(before, statedIndex) ? [statedIndex] : file.find(before, statedIndex);
  if (start === undefined || file.gaveUp) return { problem: whyNoMatch(hunk, file) };
  if (rival === undefined) return isApplied(hunk, file, start) ? { problem: ALREADY_APPLIED } : { start };
  const places = `lines ${Math.min(start, rival) + 1} and ${Math.max(start, rival) + 1}`;
  return { problem: `fits at ${places}, but not where its header says. Correct the header or add more context.` };
}

/** A hunk that only adds lines before or after its context still matches once it has been applied. */
function isApplied({ before, after, hasContext }: TextHunk, file: LineSearch, start: number): boolean {
  const growth = after.length - before.length;
  return hasContext && growth > 0 && (file.matchesAt(after, start) || file.matchesAt(after, start - growth));
}

function whyNoMatch({ before, after, statedIndex }: TextHunk, file: LineSearch): string {
  if (file.gaveUp) return "is not at its stated line, and the file is too repetitive to search. Correct the header.";
  if (!file.find(after, statedIndex).next().done) return ALREADY_APPLIED;
  const offset = before.findIndex((line, index) => line !== file.lines[statedIndex + index]);
  if (offset < 0) return "overlaps another hunk. Merge the two.";
  const actual = file.lines[statedIndex + offset];
  const found = actual === undefined ? "is shorter" : `has ${excerptOfBytes(actual)}`;
  const expected = before[offset] ?? "";
  const advice = adviceOnDamage(expected, actual ?? "") ?? REMAKE;
  return `matches nowhere. At line ${statedIndex + offset + 1} it expects ${excerptOfBytes(expected)}, but the file ${found}. ${advice}`;
}

/** What editors and mailers do to a patch, each with what it leaves of a line. They damage added lines too, unseen. */
const DAMAGES: readonly (readonly [what: string, rest: (line: string) => string])[] = [
  ["their line ends", (line) => line.replace(/\r?\n$/, "")],
  ["white space: an editor may have turned tabs into spaces, or trimmed the lines", (line) => line.replace(/\s/g, "")],
  ["how accents are encoded", (line) => line.normalize("NFC").replace(/\P{ASCII}+/gu, "?")],
];

function adviceOnDamage(expected: string, actual: string): string | undefined {
  const [one, other] = [toBytes(expected).toString(), toBytes(actual).toString()];
  const [what] = (actual !== "" && DAMAGES.find(([, rest]) => rest(one) === rest(other))) || [];
  return what && `The two differ only in ${what}. Make the patch again with \`git diff --output=FILE\`.`;
}
