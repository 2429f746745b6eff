import { wordsIn } from "../knowledge/clues.ts";
import { tokensOf } from "../knowledge/ngrams.ts";
import type { Edit, Site } from "./edit.ts";

/** An n-gram model is far too sure of itself to be taken at its word. */
const trust = 0.3;
const margin = 30;
const ubiquitous =
  /^(self|this|None|null|undefined|[Tt]rue|[Ff]alse|return|not|and|else|len|length|str|new|raise|throw)$/;

/** How much the edited code reads like the rest of the file and the project. It only compares edits to one place. */
export function fluencyOf({ start, end, text }: Edit, { file, project }: Site): number {
  const old = tokensOf(file.text.slice(start, end));
  const before = tokensOf(file.text.slice(Math.max(0, start - margin), start)).slice(-2);
  const after = tokensOf(file.text.slice(end, end + margin)).slice(0, 2);
  const [was, tokens] = [
    [...before, ...old, ...after],
    [...before, ...tokensOf(text), ...after],
  ];
  const own = project.ngramsOf(file);
  let [logChance, scored] = [0, 0];
  for (let at = before.length; at < tokens.length; at += 1) {
    // What the edit leaves alone says nothing about it.
    const isOld = was.some(
      (token, place) => token === tokens[at] && was[place - 1] === tokens[at - 1] && was[place - 2] === tokens[at - 2],
    );
    if (isOld) continue;
    logChance += Math.log((own.chanceOf(tokens, at) + project.ngrams.chanceOf(tokens, at)) / 2);
    scored += 1;
  }
  return Math.exp((trust * logChance) / Math.sqrt(Math.max(3, scored)));
}

/** An edit that brings in a name which the failing test speaks of is more likely to be about it. */
export function relevanceOf({ start, end, text }: Edit, { file, clues }: Site): number {
  const old = file.text.slice(start, end);
  const isTopical = (word: string): boolean =>
    word.length > 2 && !ubiquitous.test(word) && !old.includes(word) && clues.words.has(word);
  return wordsIn(text).some(isTopical) ? 2.5 : 1;
}
