import { basename, extname } from "node:path";
import { pathMatcher } from "../../policy/patterns.ts";
import { isDocument } from "../../referee/harness.ts";
import type { Referee } from "../../referee/referee.ts";
import { isCode } from "../../syntax/parse.ts";
import type { Library } from "./library.ts";

const definition = /^[ \t]*(?:(?:export|default|async) )*(?:def|class|function\*?) +(\w+)|^(?:export )?const +(\w+)/gm;

export function definitionsIn(text: string): string[] {
  return [...text.matchAll(definition)].map(([, name, constant]) => name ?? constant ?? "");
}

/** The source that may be sent unasked, led by what the user named and what shares most words with the failure. */
export function byRelevance(
  { brief, targets, harness }: Referee,
  library: Library,
): { wanted: string[]; others: string[] } {
  const { issue = "", artifact, policy, allowPaths } = brief;
  const tests = [...new Set(targets.map(({ file }) => file))].map((file) => library.text(file));
  const clues = [issue, ...targets.map(({ id, message }) => `${id} ${message}`), ...tests].join("\n");
  const words = new Set(clues.match(/\w{4,}/g));
  const isRequired = pathMatcher(policy.required_paths);
  const isWanted = (path: string): boolean => path === artifact || isRequired(path) || allowPaths.includes(path);
  // Other files, such as settings, leave the machine only where the user, the failure or the model points at them.
  const isWorthSending = (path: string): boolean =>
    isCode(path) || (isDocument(path) && !path.includes("/")) || isWanted(path) || clues.includes(path);
  const relevance = (path: string): number =>
    (words.has(basename(path, extname(path))) ? 3 : 0) +
    definitionsIn(library.text(path) ?? "").filter((name) => words.has(name)).length;
  const ranked = [...library.files.paths]
    .filter((path) => harness.roleOf(path) === "source" && isWorthSending(path))
    .map((path) => ({ path, score: relevance(path) }))
    .sort((a, b) => b.score - a.score)
    .map(({ path }) => path);
  return { wanted: ranked.filter(isWanted), others: ranked.filter((path) => !isWanted(path)) };
}
