import { distance } from "fastest-levenshtein";
import { shorten } from "../../support/text.ts";
import { toBytes } from "../lines.ts";
import { bare, withoutTail } from "./indentation.ts";

const mostCompared = 8;
const mostShown = 14;
const longestLine = 200;

/** Where the file is most like `wanted`, from 0. */
export function nearestStart(lines: readonly string[], wanted: readonly string[]): number {
  const gist = (line: string): string => bare(line).slice(0, longestLine);
  const [have, want] = [lines.map(gist), wanted.slice(0, mostCompared).map(gist)];
  const likeness = (a: string, b = ""): number => Math.max(0, a.length - distance(a, b));
  const scores = have.map((_, start) => want.reduce((sum, line, at) => sum + likeness(line, have[start + at]), 0));
  return scores.reduce((best, score, start) => (score > (scores[best] ?? 0) ? start : best), 0);
}

/** These lines and one on either side, numbered. */
export function showLines(lines: readonly string[], start: number, length: number): string {
  const first = Math.max(0, start - 1);
  return lines
    .slice(first, Math.min(start + length + 1, first + mostShown))
    .map((line, at) => `${first + at + 1}| ${shorten(toBytes(withoutTail(line)).toString(), longestLine)}`)
    .join("\n");
}
