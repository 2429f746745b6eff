import { parseSource } from "../../syntax/parse.ts";
import { descendants } from "../../syntax/walk.ts";
import type { Snapshot } from "../../target/snapshot.ts";
import type { ShimRequest } from "../protocol.ts";

/** In a fork, pytest has started and the libraries are loaded. This is code to which that could matter. */
const beforeLibraries =
  /\b(environ|putenv|monkey|sys\.(path|modules|meta_path)|setlocale|simplefilter|filterwarnings)\b/;

export function setsUpItsProcess(files: Snapshot, watched: ShimRequest["watched"], tests: readonly string[]): boolean {
  const added = Object.entries(watched).flatMap(([path, numbers]) => {
    const text = files.text(path);
    const lines = beforeLibraries.test(text) ? text.split("\n") : [];
    return numbers.map((number) => lines[number - 1] ?? "");
  });
  // A test of what is imported lazily would find it there already.
  const looksAtModules = (path: string): boolean => /\bin sys\.modules|, sys\.modules\)/.test(files.text(path));
  return added.some((line) => beforeLibraries.test(line)) || tests.some(looksAtModules);
}

/** Only a project small enough to be read through can be shown not to care whether it is forked. */
export const mostModulesRead = 40;
const longestModuleRead = 200_000;
const sharedByForks = /\b(set|frozenset|set_comprehension|hash|__hash__|id|getattr|eval|exec|keys|numpy|getpid)\b/;

/** Forks share a hash seed, addresses and any library's random state, so ten of them try less than ten cold runs. */
export async function couldTellForksApart(source: string): Promise<boolean> {
  if (source.length > longestModuleRead) return true;
  const tree = source.includes("{") || sharedByForks.test(source) ? await parseSource("module.py", source) : undefined;
  return (
    tree !== undefined &&
    descendants(tree).some(({ type, text }) => sharedByForks.test(type === "identifier" ? text : type))
  );
}
