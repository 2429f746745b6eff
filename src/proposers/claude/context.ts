import { basename, extname } from "node:path";
import { isDocument } from "../../referee/harness.ts";
import type { Referee } from "../../referee/referee.ts";
import { languageOf } from "../../syntax/parse.ts";

const budgetBytes = 300_000;
const mostListed = 2000;

/** The project as a model sees it: the failing tests, then the source that shares most words with them. */
export function projectContext({ brief: { base }, targets, harness }: Referee): string {
  const failing = [...new Set(targets.map(({ file }) => file))].filter((file) => base.paths.has(file));
  const clues = [
    ...targets.map(({ id, message }) => `${id} ${message}`),
    ...failing.map((file) => base.text(file)),
  ].join("\n");
  const words = new Set(clues.match(/\w{4,}/g));
  const relevance = (path: string): number => {
    const defined = [...base.text(path).matchAll(/\b(?:def|class|function|const)\s+(\w+)/g)].map(
      ([, name = ""]) => name,
    );
    return (words.has(basename(path, extname(path))) ? 3 : 0) + defined.filter((name) => words.has(name)).length;
  };
  const source = [...base.paths]
    .filter(
      (path) => harness.roleOf(path) === "source" && (languageOf(path) || (isDocument(path) && !path.includes("/"))),
    )
    .map((path) => ({ path, score: relevance(path) }))
    .sort((a, b) => b.score - a.score);

  let room = budgetBytes;
  const shown = [...new Set([...failing, ...source.map(({ path }) => path)])].flatMap((path) => {
    const file = base.read(path);
    if (!file || file.mode === "symlink" || file.content.length > room) return [];
    room -= file.content.length;
    return [`<file path=${JSON.stringify(path)}>\n${base.text(path)}</file>`];
  });
  return [`<listing>\n${[...base.paths].sort().slice(0, mostListed).join("\n")}\n</listing>`, ...shown].join("\n");
}
