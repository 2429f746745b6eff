import type { Case } from "../../runners/snippet/cases.ts";
import { inTurn, unique } from "../../support/collections.ts";
import { type Replacement, replaceNodes } from "../../syntax/walk.ts";
import type { Lineage } from "./lineage.ts";
import { isLiteral, type Token, tokensOf } from "./tokens.ts";

/** One small change to what a program works on: its input, or the data that it has from the original. */
export interface Lever {
  readonly stdin?: string;
  readonly epilogue?: string;
  readonly edit?: Replacement;
}

const mostPlaces = 16;
const mostSiblings = 4;

/** Every place is tried one way before any is tried a second. */
export function leversFor(lineage: Lineage, { stdin, epilogue = "" }: Case): Lever[] {
  const { original, candidate, kept, wording, keepsData } = lineage;
  // A message that the candidate has moved into a table is still no data.
  const messages = new Set(original.filter((token) => wording.has(token)).map(({ text }) => text));
  for (const token of original) if (isLiteral(token) && !wording.has(token)) messages.delete(token.text);
  const data = candidate.filter(
    (token) => isLiteral(token) && kept.has(token) && !wording.has(token) && !messages.has(token.text),
  );
  // An unknown key or a wrong password needs a known one in its place, or nothing would change.
  const known = unique(data.filter(({ kind }) => kind !== "name").map(({ text }) => text));
  const others = (text: string): string[] => {
    const siblings = known.filter((other) => isNumber(other) === isNumber(text) && /^[\w .-]+$/.test(other));
    return unique([...variantsOf(text), ...spread(siblings, mostSiblings)]).filter((other) => other !== text);
  };
  const ofInput = spread([...stdin.matchAll(/-?\d+(?:\.\d+)?|\p{L}+|\S|^$/gmu)], mostPlaces).map(({ 0: text, index }) =>
    others(text).map((other) => ({ stdin: stdin.slice(0, index) + other + stdin.slice(index + text.length) })),
  );
  const editsTo = (token: Token): Replacement[] =>
    (token.kind === "name" ? [flipped(token)] : others(token.text))
      .filter((other) => token.kind !== "number" || isNumber(other))
      .map((other) => replacing(token, other));
  const ofData = spread(keepsData ? data : [], mostPlaces).map((token) => editsTo(token).map((edit) => ({ edit })));
  const ofCalls = spread(tokensOf(epilogue), 4 * mostPlaces).map((token, at, all) =>
    (isLiteral(token) ? editsTo(token) : reshapings(token, all[at + 1], known)).map((edit) => ({
      epilogue: replaceNodes(epilogue, [edit]),
    })),
  );
  const ofShape = spread(
    candidate.flatMap((token, at) => (kept.has(token) && keepsData ? reshapings(token, candidate[at + 1], known) : [])),
    mostPlaces,
  ).map((edit) => [{ edit }]);
  return inTurn<Lever>([...ofInput, ...ofCalls, ...ofData, ...ofShape]);
}

/** Turns a condition round, gives a list one more item, or puts something where there was nothing. */
function reshapings(token: Token, next: Token | undefined, known: readonly string[]): Replacement[] {
  if (token.kind === "string") return [];
  const entries = spread(known, mostSiblings).map((key) => `${isNumber(key) ? key : JSON.stringify(key)}: 7`);
  const ways: Readonly<Record<string, readonly string[]>> = {
    if: ["if not"],
    elif: ["elif not"],
    None: ['"q"', "7", "[7]"],
    "[": [next?.kind === "string" ? '["q", ' : "[7, "],
    "{": next?.text === "}" ? [`{${entries.join(", ") || "7: 7"}`] : [],
  };
  return (Object.hasOwn(ways, token.text) ? (ways[token.text] ?? []) : []).map((text) => replacing(token, text));
}

function variantsOf(text: string): string[] {
  if (!isNumber(text)) return [`${shifted(text)}a`, text + [...text].reverse().join(""), text.slice(1), "7"];
  const value = Number(text);
  return [value + 1, Math.trunc(value / 2), 2 * value + 3, value - 1, 0].map(String);
}

/** Ways to spoil a literal, the most thorough first. */
export function spoilings(token: Token): Replacement[] {
  const { kind, text } = token;
  if (kind === "name") return [replacing(token, flipped(token))];
  if (kind === "number") return [`(2 * ${text} + 3)`, `(${text} + 1)`].map((other) => replacing(token, other));
  const last = text.search(/[\p{L}\d][^\p{L}\d]*$/u);
  const ways = [shifted(text), text.slice(0, last) + shifted(text.slice(last)), `${text}a`];
  return unique(ways.filter((other) => other !== text)).map((other) => replacing(token, other));
}

/** Each letter and digit becomes a neighbour. Escapes stay whole, and hexadecimal stays hexadecimal. */
function shifted(text: string): string {
  const neighbour = (character: string): string =>
    String.fromCodePoint((character.codePointAt(0) ?? 0) + (/[9fzFZ]/.test(character) ? -1 : 1));
  return text.replace(/\\x\d|\\u\w{3}|\\.|([\p{L}\d])/gu, (all, character) => (character ? neighbour(character) : all));
}

function flipped({ text }: Token): string {
  return text === "True" ? "False" : "True";
}

function isNumber(text: string): boolean {
  return /^-?\d+(\.\d+)?$/.test(text);
}

function replacing({ start, text: old }: Token, text: string): Replacement {
  return { node: { start, end: start + old.length }, text };
}

/** At most so many, from the first to the last. */
export function spread<T>(items: readonly T[], most: number): T[] {
  const picked = new Set(Array.from({ length: most }, (_, at) => Math.round((at * (items.length - 1)) / (most - 1))));
  return items.filter((_, at) => picked.has(at));
}
