import { tokensOf } from "../knowledge/ngrams.ts";
import type { Edit, Site } from "./edit.ts";

/** An n-gram model is far too sure of itself to be taken at its word. */
const trust = 0.3;
const margin = 30;

/** How much the edited code reads like the rest of the file and the project. It only compares edits to one place. */
export function fluencyOf({ start, end, text }: Edit, { file, project }: Site): number {
  const before = tokensOf(file.text.slice(Math.max(0, start - margin), start)).slice(-2);
  const tokens = [...before, ...tokensOf(text), ...tokensOf(file.text.slice(end, end + margin)).slice(0, 2)];
  const own = project.ngramsOf(file);
  let logChance = 0;
  for (let at = before.length; at < tokens.length; at += 1)
    logChance += Math.log((own.chanceOf(tokens, at) + project.ngrams.chanceOf(tokens, at)) / 2);
  return Math.exp(Math.max(-200, trust * logChance));
}
