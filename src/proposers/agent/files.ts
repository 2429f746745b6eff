import type { Referee } from "../../referee/referee.ts";
import { unique } from "../../support/collections.ts";
import { Library } from "../model/library.ts";
import { byRelevance } from "../model/relevance.ts";
import { suspiciousLines } from "../model/suspicion.ts";

const mostFiles = 8;
const mostBytes = 100_000;

/** Names the failing tests and the likeliest source. Each flag is joined to its path, which might look like a flag itself. */
export async function fileArguments(referee: Referee, flags: { edit: string; read: string }): Promise<string[]> {
  const library = new Library(referee.brief);
  const { wanted, others } = byRelevance(referee, library);
  const suspects = await suspiciousLines(referee, library);
  const name = (flag: string, paths: readonly string[]): string[] => {
    const texts = unique(paths).filter((path) => library.text(path) !== undefined);
    const fitting = library.firstWithin(texts.slice(0, mostFiles), mostBytes);
    return (fitting.length > 0 ? fitting : texts.slice(0, 1)).map((path) => `${flag}=${path}`);
  };
  const tests = referee.targets.map(({ file }) => file).filter((file) => referee.harness.roleOf(file) !== "source");
  return [...name(flags.edit, [...wanted, ...suspects.keys(), ...others]), ...name(flags.read, tests)];
}
