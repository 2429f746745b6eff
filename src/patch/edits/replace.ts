import { listSome } from "../../support/text.ts";
import { linesThatStay } from "../line-diff.ts";
import { isAllCrlf, splitLines, toCrlf } from "../lines.ts";
import { linesOf, type TextEdit } from "./edit.ts";
import { bare, indentOf, reindent, withoutTail } from "./indentation.ts";
import { nearestStart, showLines } from "./nearest.ts";

export type Replaced = { readonly text: string } | { readonly problem: string };

/** A place where the edit fits. */
interface Match {
  /** From 0. */
  readonly line: number;
  readonly make: () => Replaced;
}

/** Makes one edit, in byte strings. The strictest reading that fits anywhere decides, and it has to fit just once. */
export function replaceIn(text: string, edit: TextEdit): Replaced {
  const lines = splitLines(text);
  const wanted = linesOf(edit.search);
  const readings = [
    () => matchLines(lines, edit, withoutTail),
    () => (edit.hunk ? [] : matchFragment(text, edit)),
    () => matchLines(lines, edit, bare),
  ];
  for (const read of readings) {
    const matches = read();
    const meant = matches.length === 1 ? matches[0] : matches.find(({ line }) => line + 1 === edit.hunk?.line);
    if (meant) return meant.make();
    if (matches.length === 0) continue;
    const starts = listSome(matches.map(({ line }) => `${line + 1}`));
    const places = matches.slice(0, 3).map(({ line }) => showLines(lines, line, wanted.length));
    return { problem: `fits at lines ${starts}. Add lines that tell the places apart:\n${places.join("\n...\n")}` };
  }
  const nearest = showLines(lines, nearestStart(lines, wanted), wanted.length);
  return { problem: `matches nothing. The nearest lines are:\n${nearest}` };
}

function matchLines(lines: readonly string[], edit: TextEdit, essence: (line: string) => string): Match[] {
  const [have, want] = [lines.map(essence), linesOf(edit.search).map(essence)];
  return have.flatMap((_, line) =>
    want.every((wanted, at) => wanted === have[line + at])
      ? [{ line, make: () => replaceLines(lines, line, edit) }]
      : [],
  );
}

function replaceLines(lines: readonly string[], start: number, edit: TextEdit): Replaced {
  const typed = linesOf(edit.search);
  const actual = lines.slice(start, start + typed.length);
  const replacement = reindent(linesOf(edit.replace), typed, actual);
  if (!replacement)
    return { problem: `is indented unlike the file, which has:\n${showLines(lines, start, typed.length)}` };
  const newline = (actual.find(isEnded) ?? lines[0])?.endsWith("\r\n") ? "\r\n" : "\n";
  // Lines that the edit only repeats keep their own bytes.
  const repeated = new Map(linesThatStay(typed, linesOf(edit.replace)).map(([old, fresh]) => [fresh, old]));
  const middle = replacement.map((line, at) => actual[repeated.get(at) ?? -1] ?? line);
  const ended = middle.map((line) => (isEnded(line) ? line : line + newline)).join("");
  const body = actual.every(isEnded) ? ended : ended.replace(/\r?\n$/, "");
  return { text: lines.slice(0, start).join("") + body + lines.slice(start + typed.length).join("") };
}

function isEnded(line: string): boolean {
  return line.endsWith("\n");
}

/** Text that begins or ends within a line, though never within a word. */
function matchFragment(text: string, edit: TextEdit): Match[] {
  const inFileForm = (typed: string): string => (isAllCrlf(text) ? toCrlf(typed) : typed);
  const [search, replace] = [inFileForm(edit.search), inFileForm(edit.replace)];
  const splitsWord = (at: number): boolean => at > 0 && /^[\w\x80-\xff]{2}/.test(text.slice(at - 1, at + 1));
  const matches: Match[] = [];
  let [line, lineStart, scanned] = [0, 0, 0];
  for (let at = text.indexOf(search); at >= 0; at = text.indexOf(search, at + 1)) {
    for (; scanned < at; scanned += 1) if (text[scanned] === "\n") [line, lineStart] = [line + 1, scanned + 1];
    const [start, end] = [at, at + search.length];
    if (splitsWord(start) || splitsWord(end)) continue;
    const hasLostIndent = indentOf(text.slice(lineStart, at)).length === at - lineStart && at > lineStart;
    if (hasLostIndent && isShifted(edit, at - lineStart + indentOf(search).length)) return [];
    matches.push({ line, make: () => ({ text: text.slice(0, start) + replace + text.slice(end) }) });
  }
  return matches;
}

/** Whether all of the replacement lacks the indentation, and not just its first line. The file has `depth` there. */
function isShifted({ search, replace }: TextEdit, depth: number): boolean {
  const [first, ...rest] = linesOf(replace).filter(bare);
  // Further lines that matched as they stand show that the indentation is the file's own.
  if (linesOf(search).filter(bare).length > 1) return false;
  if (first === undefined) return true;
  const opensBlock = /[:{]$/.test(withoutTail(first));
  return rest.some((line, at) => indentOf(line).length < depth + (opensBlock && at === 0 ? 1 : 0));
}
