import { basename, extname } from "node:path";
import { pathMatcher } from "../../policy/patterns.ts";
import { isDocument } from "../../referee/harness.ts";
import type { Referee } from "../../referee/referee.ts";
import { languageOf } from "../../syntax/parse.ts";

const budgetBytes = 300_000;
const mostListed = 2000;

/** The project as a model sees it: the failing tests, then the source that shares most words with them. */
export function projectContext({ brief, targets, harness }: Referee): string {
  const { base, issue = "", artifact, policy, allowPaths } = brief;
  const failing = [...new Set(targets.map(({ file }) => file))].filter((file) => base.paths.has(file));
  const clues = [
    issue,
    ...targets.map(({ id, message }) => `${id} ${message}`),
    ...failing.map((file) => base.text(file)),
  ].join("\n");
  const words = new Set(clues.match(/\w{4,}/g));
  const isRequired = pathMatcher(policy.required_paths);
  const isWanted = (path: string): boolean => path === artifact || isRequired(path) || allowPaths.includes(path);
  // Other files, such as settings, leave the machine only where the user or the failure points at them.
  const isWorthSending = (path: string): boolean =>
    Boolean(languageOf(path)) || (isDocument(path) && !path.includes("/")) || isWanted(path) || clues.includes(path);
  const relevance = (path: string): number => {
    const defined = [...base.text(path).matchAll(/\b(?:def|class|function|const)\s+(\w+)/g)].map(
      ([, name = ""]) => name,
    );
    return (
      (isWanted(path) ? 1000 : 0) +
      (words.has(basename(path, extname(path))) ? 3 : 0) +
      defined.filter((name) => words.has(name)).length
    );
  };
  const source = [...base.paths]
    .filter((path) => harness.roleOf(path) === "source" && isWorthSending(path))
    .map((path) => ({ path, score: relevance(path) }))
    .sort((a, b) => b.score - a.score);

  let room = budgetBytes;
  const shown = [...new Set([...failing, ...source.map(({ path }) => path)])].flatMap((path) => {
    const file = base.read(path);
    if (!file || file.mode === "symlink" || file.content.includes(0) || file.content.length > room) return [];
    room -= file.content.length;
    return [`<file path=${JSON.stringify(path)}>\n${base.text(path)}</file>`];
  });
  return [`<listing>\n${[...base.paths].sort().slice(0, mostListed).join("\n")}\n</listing>`, ...shown].join("\n");
}
