import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { holdsHome, isWithin, realPath } from "../support/places.ts";
import type { Scratch } from "../support/scratch.ts";
import { Git } from "./git.ts";

export interface Repository {
  /** The folder that a sandbox shows: the repository's top, since tests may reach for their neighbours. */
  readonly top: string;
  /** The project's place below `top`: empty, or ending in `/`. */
  readonly prefix: string;
  /** Runs in the project's folder. */
  readonly git: Git;
  readonly isGit: boolean;
}

export function findRepository(folder: string, scratch: Scratch): Repository {
  const git = new Git(folder);
  const found = git.ask(["rev-parse", "--show-toplevel"]);
  const top = found && realPath(found);
  if (top && (top === folder || isPartOf(folder, top, git, scratch))) {
    git.disarmFilters();
    return { top, prefix: top === folder ? "" : `${relative(top, folder)}/`, git, isGit: true };
  }
  return { top: folder, prefix: "", git: emptyRepositoryOver(folder, scratch), isGit: false };
}

/** A folder that merely lies inside somebody's dotfiles, or in an ignored corner, is a project of its own. */
function isPartOf(folder: string, top: string, git: Git, scratch: Scratch): boolean {
  // `core.worktree` can name any folder as the top, and a sandbox would show it.
  const isRealTop = isWithin(folder, top) && existsSync(join(top, ".git"));
  const holdsTooMuch = holdsHome(top) || isWithin(scratch.path, top);
  return isRealTop && !holdsTooMuch && git.ask(["check-ignore", "-q", "."]) === undefined;
}

/** Lets git apply a plain folder's `.gitignore` files without putting anything in the folder. */
function emptyRepositoryOver(folder: string, scratch: Scratch): Git {
  const gitFolder = scratch.folder();
  for (const name of ["objects", "refs"]) mkdirSync(join(gitFolder, name));
  writeFileSync(join(gitFolder, "HEAD"), "ref: refs/heads/main\n");
  return new Git(folder, ["--git-dir", gitFolder, "--work-tree", folder]);
}
