import { unique } from "../../../support/collections.ts";
import { literalsIn } from "../../../syntax/literals.ts";
import type { Syntax } from "../../../syntax/parse.ts";

/** What the public failures suggest. */
export interface Clues {
  /** The words of the failing tests and of their messages. */
  readonly words: ReadonlySet<string>;
  /** Short texts that they hold, and the words in those. */
  readonly strings: readonly string[];
  readonly numbers: readonly number[];
  readonly exceptions: readonly string[];
  readonly undefinedNames: readonly string[];
  readonly missingMembers: readonly string[];
  /** Where two texts in a message differ: the part in one, and the part in the other. */
  readonly rewordings: readonly (readonly [string, string])[];
  /** Whether something was `None`, `null` or `undefined` that should not have been. */
  readonly metNothing: boolean;
  /** Whether an index or a key was not there. */
  readonly missedItem: boolean;
}

export function wordsIn(text: string): string[] {
  return text.match(/[\p{L}_$][\p{L}\w$]*/gu) ?? [];
}

/** `tests` are the failing tests' own definitions. */
export function cluesFrom(messages: readonly string[], tests: readonly Syntax[]): Clues {
  const said = messages.map((message) => message.slice(0, 3000)).join("\n");
  const found = (pattern: RegExp): string[] =>
    unique([...said.matchAll(pattern)].flatMap((match) => match.slice(1).find((group) => group !== undefined) ?? []));
  const literals = tests.flatMap(literalsIn).map(({ value }) => value);
  const quoted = found(/(?<!\w)'((?:[^'\\\n]|\\.){1,300})'|"((?:[^"\\\n]|\\.){1,300})"/g);
  const written = literals.filter((value) => typeof value === "string");
  const texts = unique([...quoted, ...written]);
  return {
    words: new Set(wordsIn([said, ...tests.map(({ text }) => text)].join("\n"))),
    strings: unique([
      ...texts.filter((text) => /^[^\n]{1,60}$/.test(text) && !text.endsWith("\\")),
      ...texts.flatMap(wordsIn),
    ]).slice(0, 60),
    numbers: unique(literals.filter((value) => typeof value === "number")).slice(0, 12),
    exceptions: found(/\b([A-Z]\w*(?:Error|Exception)|StopIteration)\b/g).filter((name) => name !== "AssertionError"),
    undefinedNames: found(/name '(\w+)' is not defined|([\w$]+) is not defined|local variable '(\w+)'/g),
    missingMembers: found(/has no attribute '(\w+)'|([\w$]+) is not a function|keyword argument '(\w+)'/g),
    rewordings: rewordingsAmong(unique([...quoted.slice(0, 10), ...written.slice(0, 10)])),
    metNothing: /NoneType|(of|to) (undefined|null)|(undefined|null) is not/.test(said),
    missedItem: /IndexError|KeyError|empty sequence|ZeroDivisionError/.test(said),
  };
}

function rewordingsAmong(texts: readonly string[]): [string, string][] {
  const pieces = texts.filter((text) => !text.includes("\n")).map((text) => text.match(/\w+|\\.|./gu) ?? []);
  return pieces.flatMap((a) => pieces.flatMap((b) => (a === b ? [] : differenceOf(a, b))));
}

/** The differing middle, alone and with a neighbour on either side to hold it in place. */
function differenceOf(a: readonly string[], b: readonly string[]): [string, string][] {
  const shorter = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < shorter && a[head] === b[head]) head += 1;
  while (head + tail < shorter && a.at(-1 - tail) === b.at(-1 - tail)) tail += 1;
  if ((head + tail) * 3 < shorter) return [];
  const middle = (pieces: readonly string[], before: number, after: number): string =>
    pieces.slice(Math.max(0, head - before), pieces.length - tail + after).join("");
  const margins = [
    [0, 0],
    [2, 0],
    [0, 2],
  ] as const;
  return margins
    .map(([before, after]): [string, string] => [middle(a, before, after), middle(b, before, after)])
    .filter(([from]) => from !== "");
}
