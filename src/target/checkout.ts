import { existsSync } from "node:fs";
import { join } from "node:path";
import { type FileMode, type FileState, type Files, sameState } from "../patch/change.ts";
import { sha256OfFile } from "../support/digest.ts";
import { foldersAbove, isFile } from "../support/places.ts";
import { checkoutForm } from "./checkout-form.ts";
import { Git } from "./git.ts";
import { lfsIdOf } from "./lfs.ts";

/** A folder that one repository answers for: the project, or a submodule in it. */
export interface Checkout {
  readonly folder: string;
  readonly git: Git;
  readonly files: Files;
}

type Difference = readonly [path: string, committed: FileState | undefined];

const modes: Readonly<Record<string, FileMode>> = { "100644": "file", "100755": "executable", "120000": "symlink" };
const submoduleBits = "160000";

interface TreeEntry {
  readonly path: string;
  readonly bits: string;
  readonly id: string;
}

function treeOf(git: Git, commit: string, flags: readonly string[] = []): TreeEntry[] {
  return git.entries(["ls-tree", "-r", "-z", ...flags, commit]).map((entry) => {
    const [, bits = "", id = "", path = ""] = /^(\d+) \w+ (\w+)\t(.*)$/s.exec(entry) ?? [];
    return { path, bits, id };
  });
}

/** A commit's files as git stores them, by their paths from the repository's top. A submodule has no content. */
export function committedFiles(git: Git, commit: string): Files {
  const entries = new Map(treeOf(git, commit, ["--full-tree"]).map((entry) => [entry.path, entry]));
  return {
    paths: new Set(entries.keys()),
    read(path) {
      const { bits = "", id = "" } = entries.get(path) ?? {};
      const mode = modes[bits];
      return mode && { mode, content: git.blobs([id])[0] ?? Buffer.alloc(0) };
    },
  };
}

/** What `commit` holds at each path where the working tree differs from it, within submodules too. */
export function differencesFrom(checkout: Checkout, commit: string): Difference[] {
  const { folder, git, files } = checkout;
  const tree = treeOf(git, commit);
  const known = new Set(tree.map(({ path }) => path));
  const checkedOut = tree.filter(({ path, bits }) => bits === submoduleBits && existsSync(join(folder, path, ".git")));
  const submodules = new Map(checkedOut.map(({ path, id }) => [path, id]));
  const isNew = (path: string): boolean =>
    !known.has(path) && !foldersAbove(path).some((above) => submodules.has(above));

  const suspects = new Set(suspectPaths(checkout, commit));
  const entries = tree.filter(({ path, bits }) => suspects.has(path) && bits !== submoduleBits);
  const blobs = git.blobs(entries.map(({ id }) => id));
  const asCheckedOut = checkoutForm(git, folder);
  const altered = entries.flatMap(({ path, bits }, index): Difference[] => {
    const stored: FileState = { mode: modes[bits] ?? "file", content: blobs[index] ?? Buffer.alloc(0) };
    // Such a file may be too large to hold in memory.
    const lfsId = files.paths.has(path) ? lfsIdOf(stored) : undefined;
    if (lfsId && isFile(join(folder, path)) && sha256OfFile(join(folder, path)) === lfsId) return [];
    const now = files.paths.has(path) ? files.read(path) : undefined;
    const committed = asCheckedOut(path, stored, now);
    return sameState(committed, now) ? [] : [[path, committed]];
  });
  return [
    ...[...files.paths].filter(isNew).map((path): Difference => [path, undefined]),
    ...altered,
    ...[...submodules].flatMap(([path, id]) => differencesInSubmodule(checkout, path, id)),
  ];
}

/** Every committed path that may differ. Git answers from its index, without reading each file. */
function suspectPaths({ git, files }: Checkout, commit: string): string[] {
  const committed = git.entries(["diff-tree", "-r", "-z", "--name-only", "--relative", commit, "HEAD"]);
  const prefix = git.ask(["rev-parse", "--show-prefix"]) ?? "";
  const uncommitted = git
    .entries(["status", "--porcelain", "-z", "--no-renames", "-uno", "--ignore-submodules=all", "."])
    .map((entry) => entry.slice("XY ".length + prefix.length));
  // Git does not look at files marked assume-unchanged or skip-worktree, so an edit could hide there.
  const unwatched = git
    .entries(["ls-files", "-z", "-v"])
    .filter((entry) => /^[a-zS]/.test(entry))
    .map((entry) => entry.slice("h ".length));
  return [...committed, ...uncommitted, ...unwatched.filter((path) => files.paths.has(path))];
}

function differencesInSubmodule(outer: Checkout, place: string, commit: string): Difference[] {
  const [folder, prefix] = [join(outer.folder, place), `${place}/`];
  const git = new Git(folder, ["--work-tree", folder]);
  git.disarmFilters();
  // A shallow submodule lacks the commit that an older base names. Its own HEAD is the nearest thing to it.
  const base = git.commitOf(commit) ?? git.commitOf("HEAD");
  if (!base) return [];
  const ignored = new Set(git.entries(["ls-files", "-z", "--others", "--ignored", "--exclude-standard"]));
  const inside = [...outer.files.paths]
    .filter((path) => path.startsWith(prefix))
    .map((path) => path.slice(prefix.length));
  const files: Files = {
    paths: new Set(inside.filter((path) => !ignored.has(path))),
    read: (path) => outer.files.read(prefix + path),
  };
  return differencesFrom({ folder, git, files }, base).map(([path, state]) => [prefix + path, state]);
}
