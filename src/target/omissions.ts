import { existsSync, lstatSync } from "node:fs";
import { basename, join } from "node:path";
import { ifPresent } from "../support/errors.ts";
import { listSome } from "../support/text.ts";
import { readState } from "./disk.ts";
import { largestPointerBytes, lfsIdOf } from "./lfs.ts";
import { textOf } from "./snapshot.ts";
import type { Target } from "./target.ts";

/** A note on each thing that a full clone has and this checkout lacks, since a test may fail for that alone. */
export function omissionsOf(target: Target): string[] {
  const { origin, repository, folder } = target;
  const hasSubmodules = repository.isGit && existsSync(join(repository.top, ".gitmodules"));
  const entries = origin || hasSubmodules ? repository.git.entries(["ls-files", "-z", "-t", "--stage"]) : [];
  const marked = (mark: RegExp): string[] =>
    entries.filter((entry) => mark.test(entry)).map((entry) => entry.slice(entry.indexOf("\t") + 1));
  const note = (what: string, paths: readonly string[], command?: string): string[] => {
    const next = origin ? "clone it and name the folder" : `run \`${command}\``;
    return paths.length > 0 ? [`${what}: ${listSome(paths)}. If the tests need them, ${next}.`] : [];
  };
  const absent = marked(/^. 160000 /).filter((path) => !existsSync(join(folder, path, ".git")));
  return [
    ...note("Submodules were not fetched", absent, "git submodule update --init --recursive"),
    ...note("Symlinks that lead out of the repository were left out", origin ? marked(/^S /) : []),
    ...note("Git LFS files are only pointers", pointersIn(target), "git lfs pull"),
  ];
}

function pointersIn({ workingTree, folder, survey, repository, origin }: Target): string[] {
  const declares = (path: string): boolean =>
    basename(path) === ".gitattributes" && /\bfilter=lfs\b/.test(textOf(readState(join(repository.top, path))));
  if (!survey.files.some(declares)) return [];
  const isSmall = (path: string): boolean =>
    (ifPresent(() => lstatSync(join(folder, path)))?.size ?? 0) < largestPointerBytes;
  // In our checkout of a URL no file has a filter, so git cannot say which they are.
  const suspects = origin ? [...workingTree.paths] : repository.git.entries(["ls-files", "-z", ":(attr:filter=lfs)"]);
  return suspects.filter((path) => isSmall(path) && lfsIdOf(workingTree.read(path)));
}
