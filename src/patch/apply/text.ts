import { BOM, isAllCrlf, splitLines, toByteString, toBytes, toCrlf } from "../lines.ts";
import type { TextHunk } from "../parse/section.ts";
import type { PatchError } from "../patch-error.ts";
import { doesNotApply, REMAKE } from "./does-not-apply.ts";
import { LineSearch } from "./line-search.ts";
import { placeHunk } from "./place-hunk.ts";

/** A file keeps its CRLF endings and its BOM when the hunks show no sign of them; otherwise every byte counts. */
export function applyText(hunks: readonly TextHunk[], content: Buffer, path: string): Buffer {
  if (hunks.length === 0) return content;
  const text = toByteString(content);
  const hunkLines = hunks.flatMap(({ before, after }) => before.concat(after));
  const bom = text.startsWith(BOM) && !hunkLines.some((line) => line.startsWith(BOM)) ? BOM : "";
  const needsCrlf = isAllCrlf(text) && !hunkLines.some((line) => line.endsWith("\r\n"));
  const patched = applyHunks(needsCrlf ? hunks.map(withCrlf) : hunks, splitLines(text.slice(bom.length)), path);
  return toBytes(patched === "" ? "" : bom + patched);
}

function withCrlf(hunk: TextHunk): TextHunk {
  return { ...hunk, before: hunk.before.map(toCrlf), after: hunk.after.map(toCrlf) };
}

function applyHunks(hunks: readonly TextHunk[], lines: readonly string[], path: string): string {
  const refuse = (hunk: TextHunk, problem: string): PatchError =>
    doesNotApply(path, `hunk ${hunks.indexOf(hunk) + 1} (${hunk.header}) ${problem}`);

  const file = new LineSearch(lines);
  const placed = hunks.map((hunk) => {
    const placement = placeHunk(hunk, file);
    if ("problem" in placement) throw refuse(hunk, placement.problem);
    file.claim(placement.start, hunk.before.length);
    return { hunk, start: placement.start, end: placement.start + hunk.before.length };
  });

  const pieces: (readonly string[])[] = [];
  let copied = 0;
  for (const { hunk, start, end } of placed.sort((a, b) => a.start - b.start || a.end - b.end)) {
    if (start < copied) throw refuse(hunk, "overlaps another hunk. Merge the two.");
    const kept = lines.slice(copied, start);
    const withNeighbours = kept.slice(-1).concat(hunk.after, lines.slice(end, end + 1));
    if (withNeighbours.slice(0, -1).some((line) => !line.endsWith("\n"))) {
      throw refuse(hunk, `would join two lines, as it is wrong about where the file ends. ${REMAKE}`);
    }
    pieces.push(kept, hunk.after);
    copied = end;
  }
  pieces.push(lines.slice(copied));
  return pieces.map((piece) => piece.join("")).join("");
}
