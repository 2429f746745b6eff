import { QUOTED_NAME, unquoteName } from "../git/quoting.ts";
import type { Reader } from "./reader.ts";

const MAX_HEADER_LENGTH = 20_000;
const TIMESTAMP = /[\t ](\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(?:\.\d+)?(?: [+-]\d\d:?\d\d)?)$/;

export interface NameLine {
  /** `undefined` for `/dev/null`. */
  readonly name: string | undefined;
  /** `diff -N` dates a missing file at the start of 1970. */
  readonly datedAtEpoch: boolean;
}

/** Takes a line that holds names. The bound keeps the patterns that read it quick. */
export function takeHeaderLine(reader: Reader): string {
  if (reader.peek().length > MAX_HEADER_LENGTH) throw reader.malformed("this header is too long. Use shorter paths.");
  return reader.take();
}

/** Reads a `--- name` or `+++ name` line. */
export function readNameLine(reader: Reader): NameLine {
  const text = takeHeaderLine(reader).slice("--- ".length);
  const timestamp = TIMESTAMP.exec(text);
  const tab = text.indexOf("\t");
  // Not trimEnd: it would take byte A0, the second half of "à", for a space.
  const name = unquoteName(tab >= 0 ? text.slice(0, tab) : text.slice(0, timestamp?.index).replace(/(?<! ) +$/, ""));
  return { name: name === "/dev/null" ? undefined : name, datedAtEpoch: Date.parse(timestamp?.[1] ?? "") === 0 };
}

/** The two names after `diff --git`. Bare names may hold spaces, but differ only in a rename, which repeats them. */
export function splitGitNames(text: string): [string, string] | undefined {
  const onlySpace = text.indexOf(" ") === text.lastIndexOf(" ") ? text.indexOf(" ") : undefined;
  const gap = QUOTED_NAME.exec(text)?.[0].length ?? onlySpace ?? (text.length - 1) / 2;
  return text[gap] === " " ? [unquoteName(text.slice(0, gap)), unquoteName(text.slice(gap + 1))] : undefined;
}
