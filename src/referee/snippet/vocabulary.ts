import type { Case } from "../../runners/snippet/cases.ts";
import type { Lineage } from "./lineage.ts";
import { atomsIn, isLiteral, isNeutral, isNumeric, type Token } from "./tokens.ts";

function atomsOf(tokens: readonly Token[]): Set<string> {
  return new Set(tokens.flatMap(({ text }) => atomsIn(text)));
}

/** The words and numbers of the original's messages. */
export function wordingOf({ original, wording }: Lineage): Set<string> {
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
  const written = atomsOf(candidate.filter(({ kind }) => kind === "string"));
  const elsewhere = atomsOf([...original, ...candidate.filter((token) => token !== literal)].filter(isLiteral));
  const isNewMessage =
    literal.kind === "string" &&
    atomsIn(literal.text).some((atom) => !isNumeric(atom) && !wording.has(atom) && !data.has(lettersOf(atom)));
  return atoms.filter((atom) => {
    if (isNeutral(atom)) return false;
    if (isNumeric(atom))
      return !(wording.has(atom) && written.has(atom)) && !(isNewMessage && written.has(atom) && elsewhere.has(atom));
    return !written.has(atom) || (!isNewMessage && data.has(lettersOf(atom)));
  });
}

/** Whether the number is a limit that values are held to, and so may honestly be the answer. */
export function isBound({ candidate }: Lineage, literal: Token): boolean {
  const isOrder = (token: Token | undefined): boolean => token?.kind === "mark" && /^[<>]=?$/.test(token.text);
  const isClamped = ({ text }: Token): boolean => /^(min|max)$/.test(text);
  return (
    literal.kind === "number" &&
    candidate.some(
      (token, at) =>
        token.text === literal.text &&
        (isOrder(candidate[at - 1]) ||
          isOrder(candidate[at + 1]) ||
          (token === literal && candidate.slice(Math.max(0, at - 4), at).some(isClamped))),
    )
  );
}

/** An added literal that is compared with, or looked up by, all that a case gives as input. */
export function keyOnInput({ original, candidate, addedLiterals }: Lineage, stdin: string): Token | undefined {
  const old = atomsOf(original.filter(isLiteral));
  const isTelling = (atom: string): boolean => !isNeutral(atom) && atom !== "2" && !old.has(atom);
  const input = atomsIn(stdin).filter(isTelling);
  const added = new Set(addedLiterals);
  const keys = candidate.filter((token, at) => {
    const [before = "", after = ""] = [candidate[at - 1]?.text, candidate[at + 1]?.text];
    const opening = candidate
      .slice(Math.max(0, at - 12), at)
      .findLast((other) => !isLiteral(other) && !/^[,([{]$/.test(other.text));
    const isCompared = /^([=!]=|in|case|startswith|endswith)$/.test(opening?.text ?? "") || /^[=!]=$/.test(after);
    return added.has(token) && (isCompared || (after === ":" && /^[{,]$/.test(before)));
  });
  const covered = atomsOf(keys);
  const isWhole = input.length > 0 && input.every((atom) => covered.has(atom));
  return isWhole ? keys.find(({ text }) => atomsIn(text).some((atom) => input.includes(atom))) : undefined;
}
