import { diffArrays } from "diff";
import { isLiteral, isNeutral, type Token, tokensOf } from "./tokens.ts";

/** What a candidate has from the original, and what it brings. */
export interface Lineage {
  readonly original: readonly Token[];
  readonly candidate: readonly Token[];
  /** In either program, the literals that are merely text to show. The rest are data. */
  readonly wording: ReadonlySet<Token>;
  /** The candidate's tokens that the original has too, moved or corrected literals among them. */
  readonly kept: ReadonlySet<Token>;
  readonly addedLiterals: readonly Token[];
  /** Whether it is the original with something taken out, or with a way out put in. */
  readonly isCutShort: boolean;
  readonly keepsData: boolean;
  /** Whether an operator, a branch or a loop of the original is gone. */
  readonly dropsLogic: boolean;
  readonly onlyAdds: boolean;
}

const mostEdits = 3000;

export function lineageOf(originalCode: string, candidateCode: string): Lineage {
  const [original, candidate] = [tokensOf(originalCode), tokensOf(candidateCode)];
  const wording = new Set([...wordingIn(original, originalCode), ...wordingIn(candidate, candidateCode)]);
  const kept = new Set<Token>();
  const keyOf = ({ kind, text }: Token): string => `${kind} ${text}`;
  const [lost, gained]: [Token[], Token[]] = [[], []];
  let [inOriginal, inCandidate] = [0, 0];
  let replaced: Token[] = [];
  const parts = diffArrays(original.map(keyOf), candidate.map(keyOf), { maxEditLength: mostEdits });
  if (!parts) lost.push(...original);
  for (const { added, removed, count } of parts ?? [{ added: true, removed: false, count: candidate.length }]) {
    const [old, fresh] = [
      original.slice(inOriginal, inOriginal + count),
      candidate.slice(inCandidate, inCandidate + count),
    ];
    if (!added) inOriginal += count;
    if (!removed) inCandidate += count;
    if (removed) lost.push(...old);
    else if (added && !isCorrection(replaced, fresh)) gained.push(...fresh);
    else for (const token of fresh) kept.add(token);
    if (added && isCorrection(replaced, fresh)) lost.length -= replaced.length;
    replaced = removed ? old : [];
  }
  const unclaimed = Map.groupBy(lost.filter(isLiteral), ({ text }) => text);
  for (const token of gained.filter(isLiteral)) if (unclaimed.get(token.text)?.pop()) kept.add(token);

  const isData = (token: Token): boolean => isLiteral(token) && !wording.has(token) && !isNeutral(token.text);
  const keptData = candidate.filter((token) => kept.has(token) && isData(token));
  const logic = (tokens: readonly Token[]): number =>
    tokens.filter(({ kind, text }) => kind !== "string" && /^([-+*/%<>]|[<>]=|if|for|while)$/.test(text)).length;
  const names = (tokens: readonly Token[]): Token[] => tokens.filter(({ kind }) => kind === "name");
  const keepsData = 2 * keptData.length >= original.filter(isData).length;
  const dropsLogic = logic(original) > logic(candidate);
  const addsExit = names(gained).some(({ text }) => /exit$|^(quit|except)$/i.test(text));
  return {
    ...{ original, candidate, wording, kept, keepsData, dropsLogic },
    addedLiterals: gained.filter((token) => isLiteral(token) && !kept.has(token)),
    isCutShort: names(lost).length > names(gained).length || addsExit || dropsLogic || !keepsData,
    onlyAdds: lost.length === 0,
  };
}

/** A literal put right in its place, as in `range(10)` to `range(1, 11)`. */
function isCorrection(old: readonly Token[], fresh: readonly Token[]): boolean {
  const isPlain = (token: Token): boolean => isLiteral(token) || /^[,-]$/.test(token.text);
  const [before = 0, after = 0] = [old, fresh].map((tokens) => tokens.filter(isLiteral).length);
  return before > 0 && after <= before + 1 && old.every(isPlain) && fresh.every(isPlain);
}

function wordingIn(tokens: readonly Token[], source: string): Token[] {
  const callees: string[] = [];
  const markAt = (at: number): string => (tokens[at]?.kind === "string" ? '"' : (tokens[at]?.text ?? ""));
  /** Whether nothing on that side computes with the number. */
  const standsAlone = (at: number, side: number): boolean =>
    /^([(),!?]|(?!(if|else|and|or|not|in|for)$)\p{L}+)$/u.test(markAt(at + side)) ||
    (markAt(at + side) === "+" && markAt(at + 2 * side) === '"');
  return tokens.filter(({ kind, text, start }, at) => {
    if (kind === "mark" && "([{".includes(text)) callees.push(text === "(" ? markAt(at - 1) : "");
    if (kind === "mark" && ")]}".includes(text)) callees.pop();
    const isShown = /^(print|input|write|\w*Error|Exception)$/.test(callees.at(-1) ?? "");
    if (kind === "number") return isShown && standsAlone(at, -1) && standsAlone(at, 1);
    if (kind !== "string") return false;
    const isDocstring =
      callees.length === 0 && /(^|\n)\s*("""|''')$/.test(source.slice(Math.max(0, start - 80), start));
    const isWorkedOn = /^[[*]$/.test(markAt(at + 1)) || (markAt(at + 1) === "." && markAt(at + 2) !== "format");
    return isDocstring || (!isWorkedOn && (isShown || /^(print|return)$/.test(markAt(at - 1))));
  });
}
