import { basename } from "node:path";
import { listSome } from "../support/text.ts";
import type { Target } from "./target.ts";

/** Where a project came from, if it was given as a URL. */
export interface Origin {
  /** With no credentials. */
  readonly url: string;
  /** As it was given; `undefined` is the default branch. */
  readonly ref: string | undefined;
  readonly commit: string;
  /** The commit that `--base` names on the server, or else `commit`. */
  readonly base: string;
}

/** The git setting in which a checkout of a URL has the highest version that the server had a tag for. */
export const releaseSetting = "patchwarden.release";

/** What a clone made by hand might have, and our checkout of a URL does not. */
export function omissionsOf({ origin, repository, workingTree }: Target): string[] {
  if (!origin) return [];
  const entries = repository.git.entries(["ls-files", "-z", "-t", "--stage"]);
  const pathsOf = (mark: RegExp): string[] =>
    entries.filter((entry) => mark.test(entry)).map((entry) => entry.slice(entry.indexOf("\t") + 1));
  const usesLfs = (path: string): boolean =>
    basename(path) === ".gitattributes" && /\bfilter=lfs\b/.test(workingTree.text(path));
  const omitted = {
    "Submodules were not fetched": pathsOf(/^. 160000 /),
    "Symlinks that lead out of the repository were left out": pathsOf(/^S /),
    "Git LFS files are only pointers, as declared in": [...workingTree.paths].filter(usesLfs),
  };
  return Object.entries(omitted).flatMap(([what, paths]) =>
    paths.length > 0 ? [`${what}: ${listSome(paths)}. If the tests need them, clone it and name the folder.`] : [],
  );
}
