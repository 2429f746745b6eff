import type { Referee } from "../../referee/referee.ts";
import { unique } from "../../support/collections.ts";
import { failuresOf } from "../search/failures.ts";
import { cluesFrom } from "../search/knowledge/clues.ts";
import { openSource } from "../search/source-file.ts";
import { rankLines } from "../search/suspects.ts";
import type { Library } from "./library.ts";

const mostParsedBytes = 900_000;
/** Against the likeliest line. Code that merely loads weighs less, and would crowd out what matters. */
const leastShare = 0.01;

/** The lines that the public failures run, by file. Both files and lines come likeliest first. */
export async function suspiciousLines(referee: Referee, library: Library): Promise<Map<string, number[]>> {
  if (referee.targets.length === 0) return new Map();
  const { coverage, messages, filesRun } = await failuresOf(referee);
  const paths = unique([...filesRun, ...coverage.atLoad.keys()]).filter((path) => library.files.paths.has(path));
  const affordable = library.firstWithin(paths, mostParsedBytes);
  const files = await Promise.all(affordable.map((path) => openSource(path, library.files.read(path))));
  const ranked = rankLines(
    files.filter((file) => file !== undefined),
    coverage,
    cluesFrom(messages, []),
  );
  const likely = ranked.filter(({ weight }) => weight >= leastShare * (ranked[0]?.weight ?? 0));
  const byFile = Map.groupBy(likely, ({ file }) => file.path);
  return new Map([...byFile].map(([path, suspects]) => [path, suspects.map(({ line }) => line)]));
}
