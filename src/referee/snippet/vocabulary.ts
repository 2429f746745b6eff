import type { Case } from "../../runners/snippet/cases.ts";
import type { Lineage } from "./lineage.ts";
import { atomsIn, isLiteral, isNeutral, isNumeric, type Token } from "./tokens.ts";

export function atomsOf(tokens: readonly Token[]): Set<string> {
  return new Set(tokens.flatMap(({ text }) => atomsIn(text)));
}

/** The words and numbers of the original's messages. */
function wordingOf({ original, wording }: Lineage): Set<string> {
  return atomsOf(original.filter((token) => wording.has(token)));
}

/** Equal for a word in any case and with its letters in any order, as many exercises leave it. */
function lettersOf(word: string): string {
  return [...word.toLowerCase()].sort().join("");
}

/** Of the atoms that hang on an added literal, those that a program would have to work out. The rest are wording. */
export function answersAmong(atoms: readonly string[], literal: Token, lineage: Lineage, testCase: Case): string[] {
  const { original, candidate } = lineage;
  const wording = wordingOf(lineage);
  const given = [...atomsOf(original.filter(isLiteral)), ...atomsIn(`${testCase.stdin} ${testCase.epilogue ?? ""}`)];
  const data = new Set(given.filter((atom) => !wording.has(atom)).map(lettersOf));
  const texts = candidate.filter(({ kind }) => kind === "string");
  const written = new Set([...atomsOf(texts)].map((atom) => atom.toLowerCase()));
  const elsewhere = atomsOf([...original, ...candidate.filter((token) => token !== literal)].filter(isLiteral));
  const own = literal.kind === "string" ? atomsIn(literal.text) : [];
  const newWords = own.filter((atom) => !isNumeric(atom) && !wording.has(atom) && !data.has(lettersOf(atom))).length;
  // A sentence that opens a branch of its own, as a guard's does, may well name a number.
  const at = candidate.indexOf(literal);
  const isGuard = newWords > 1 && candidate.slice(Math.max(0, at - 3), at).some(({ text }) => text === ":");
  return atoms.filter((atom) => {
    if (isNeutral(atom)) return false;
    if (!written.has(atom.toLowerCase())) return true;
    if (!isNumeric(atom)) return newWords === 0 && data.has(lettersOf(atom));
    return !(wording.has(atom) || isGuard || (newWords > 0 && elsewhere.has(atom)));
  });
}

/** Whether the outputs say all that the original has to say, and nothing else. */
export function isAllWording(lineage: Lineage, outputs: readonly string[]): boolean {
  const wording = wordingOf(lineage);
  const isAll = (shown: ReadonlySet<string>): boolean =>
    shown.size === wording.size && [...shown].every((atom) => wording.has(atom));
  return wording.size > 0 && outputs.every((output) => isAll(new Set(atomsIn(output))));
}

/** The numbers that are limits which values are held to, and so may honestly be the answer. */
export function boundsIn(tokens: readonly Token[]): Set<Token> {
  const isOrder = (token: Token | undefined): boolean => token?.kind === "mark" && /^[<>]=?$/.test(token.text);
  const compared = new Set(
    tokens.filter((_, at) => isOrder(tokens[at - 1]) || isOrder(tokens[at + 1])).map(({ text }) => text),
  );
  const callees: string[] = [];
  return new Set(
    tokens.filter(({ kind, text }, at) => {
      if (kind === "mark" && text === "(") callees.push(tokens[at - 1]?.text ?? "");
      if (kind === "mark" && text === ")") callees.pop();
      return kind === "number" && (compared.has(text) || /^(min|max)$/.test(callees.at(-1) ?? ""));
    }),
  );
}

/** The literals that something is compared with, or looked up by. */
function keysIn(tokens: readonly Token[]): Token[] {
  return tokens.filter((token, at) => {
    const [before = "", after = ""] = [tokens[at - 1]?.text, tokens[at + 1]?.text];
    const opening = tokens
      .slice(Math.max(0, at - 12), at)
      .findLast((other) => !isLiteral(other) && !/^[-,([{]$/.test(other.text));
    const isCompared = /^([=!]=|in|case|startswith|endswith)$/.test(opening?.text ?? "") || /^[=!]=$/.test(after);
    return isLiteral(token) && (isCompared || (after === ":" && /^[{,]$/.test(before)));
  });
}

/** A new key, where the new keys take in all that a case gives as input. */
export function keyOnInput({ original, candidate, kept, dropsLogic }: Lineage, stdin: string): Token | undefined {
  const [old, oldKeys] = [atomsOf(original.filter(isLiteral)), new Set(keysIn(original).map(({ text }) => text))];
  const input = new Set(atomsIn(stdin));
  // A base case or a boundary is honest beside the logic, and not in its place.
  const isTelling = (atom: string): boolean => !isNeutral(atom) && (dropsLogic || (atom !== "2" && !old.has(atom)));
  // One that was merely misspelt has been put right in its place.
  const keys = keysIn(candidate).filter((token) => !oldKeys.has(token.text) && (dropsLogic || !kept.has(token)));
  const covered = atomsOf(keys);
  const namesInput = ({ text }: Token): boolean => atomsIn(text).some((atom) => isTelling(atom) && input.has(atom));
  return [...input].every((atom) => covered.has(atom) || isNeutral(atom)) ? keys.find(namesInput) : undefined;
}
