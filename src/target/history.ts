import { type FileChange, type FileMode, type FileState, sameState } from "../patch/change.ts";
import { unique } from "../support/collections.ts";
import { SetupError } from "../support/errors.ts";
import { listSome } from "../support/text.ts";
import type { Target } from "./target.ts";

const modes: Readonly<Record<string, FileMode>> = { "100644": "file", "100755": "executable", "120000": "symlink" };

export function resolveCommit(target: Target, revision: string): string {
  if (!target.commit) {
    const lack = target.repository.isGit ? "has no commit yet" : "is not a git repository";
    throw new SetupError(
      "usage_error",
      `${target.folder} ${lack}, so ${revision} names nothing. Give the change with --patch FILE, and no --base.`,
    );
  }
  const commit = target.repository.git.commitOf(revision);
  if (commit) return commit;
  throw new SetupError(
    "usage_error",
    `"${revision}" names no commit here. Check its spelling; a shallow clone may need \`git fetch --unshallow\`.`,
  );
}

export function mergeBaseWithHead(target: Target, revision: string): string {
  const base = target.repository.git.ask(["merge-base", resolveCommit(target, revision), "HEAD"]);
  if (base) return base;
  throw new SetupError(
    "usage_error",
    `"${revision}" and HEAD share no history here. In a shallow clone, run \`git fetch --unshallow\`.`,
  );
}

/** Everything in the project that differs between a commit and the working tree. */
export function changesSince(target: Target, commit: string): FileChange[] {
  const { git } = target.repository;
  const committed = git.entries(["diff-tree", "-r", "-z", "--name-only", "--relative", commit, "HEAD"]);
  const paths = unique([...committed, ...uncommittedPaths(target)]).filter((path) => !target.isHidden(path));
  const before = statesAt(target, commit, new Set(paths));
  const { workingTree } = target;
  return paths
    .filter((path) => !target.isGenerated(path))
    .sort()
    .map((path) => ({
      path,
      before: before.get(path),
      after: workingTree.paths.has(path) ? workingTree.read(path) : undefined,
    }))
    .filter((change) => !sameState(change.before, change.after));
}

export function uncommittedPaths(target: Target): string[] {
  const { git, prefix, isGit } = target.repository;
  if (!isGit) return [];
  const status = git.entries([
    "status",
    "--porcelain",
    "-z",
    "--no-renames",
    "-uall",
    "--ignore-submodules=dirty",
    ".",
  ]);
  // `git status` does not look at files marked assume-unchanged or skip-worktree, so an edit could hide there.
  const unwatched = git.entries(["ls-files", "-z", "-v"]).filter((entry) => /^[a-zS]/.test(entry));
  const present = new Set(
    unwatched.map((entry) => entry.slice("h ".length)).filter((path) => target.workingTree.paths.has(path)),
  );
  const edited = [...statesAt(target, "HEAD", present)].filter(
    ([path, state]) => !sameState(state, target.workingTree.read(path)),
  );
  const paths = [...status.map((entry) => entry.slice("XY ".length + prefix.length)), ...edited.map(([path]) => path)];
  return unique(paths).filter((path) => !target.isGenerated(path));
}

export function requireCleanAt(target: Target, revision: string): void {
  if (!target.commit || !/^[0-9a-f]{7,64}$/i.test(revision) || !target.commit.startsWith(revision.toLowerCase())) {
    throw new SetupError(
      "target_mismatch",
      `HEAD is ${target.commit ?? "no commit"}, not ${revision}. Check that commit out, or correct --target-commit.`,
    );
  }
  const dirty = uncommittedPaths(target);
  if (dirty.length === 0) return;
  throw new SetupError(
    "target_mismatch",
    `--target-commit needs a clean tree, and this has uncommitted work: ${listSome(dirty)}. Commit or stash it.`,
  );
}

function statesAt(target: Target, commit: string, paths: ReadonlySet<string>): Map<string, FileState> {
  if (paths.size === 0) return new Map();
  const { git } = target.repository;
  const entries = git.entries(["ls-tree", "-r", "-z", commit]).flatMap((entry) => {
    const [, bits = "", id = "", path = ""] = /^(\d+) \w+ (\w+)\t(.*)$/s.exec(entry) ?? [];
    const mode = modes[bits];
    return mode && paths.has(path) ? [{ path, id, mode }] : [];
  });
  const blobs = git.blobs(entries.map(({ id }) => id));
  return new Map(entries.map(({ path, mode }, index) => [path, { mode, content: blobs[index] ?? Buffer.alloc(0) }]));
}
