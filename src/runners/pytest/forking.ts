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

const mostModulesRead = 40;
const sharedByForks = /^(set|frozenset|set_comprehension|hash|__hash__|id|getattr|eval|exec|keys|numpy|getpid|uuid)$/;

/**
 * Forks share a hash seed, addresses and any library's random state, so ten of them try fewer orders than ten cold runs.
 * Only a project small enough to be read through can be shown not to care.
 */
export async function couldTellForksApart(modules: readonly string[], files: Snapshot): Promise<boolean> {
  if (modules.length > mostModulesRead) return true;
  for (const path of modules) {
    const tree = await parseSource(path, files.text(path));
    if (tree && descendants(tree).some(({ type, text }) => sharedByForks.test(type === "identifier" ? text : type)))
      return true;
  }
  return false;
}
