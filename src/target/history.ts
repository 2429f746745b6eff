import type { FileChange } from "../patch/change.ts";
import { SetupError } from "../support/errors.ts";
import { listSome } from "../support/text.ts";
import { type Checkout, differencesFrom } from "./checkout.ts";
import { lfsIdOf } from "./lfs.ts";
import { isSecretPath, isTestFixture } from "./secrets.ts";
import { textOf } from "./snapshot.ts";
import type { Target } from "./target.ts";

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
  const next = target.origin ? "Name another --base." : "In a shallow clone, run `git fetch --unshallow`.";
  throw new SetupError("usage_error", `"${revision}" and HEAD share no history here. ${next}`);
}

/** Everything in the project that differs between a commit and the working tree. */
export function changesSince(target: Target, commit: string): FileChange[] {
  const { workingTree, repository } = target;
  // A secret that has since been deleted must not come back with the base.
  const wasSecret = ({ path, before, after }: FileChange): boolean =>
    !after && isSecretPath(path, () => textOf(before)) && !isTestFixture(repository.prefix + path, true);
  const changes = differencesFrom(checkoutOf(target), commit)
    .map(([path, before]) => ({
      path,
      before,
      after: workingTree.paths.has(path) ? workingTree.read(path) : undefined,
    }))
    .filter((change) => !target.isHidden(change.path) && !target.isGenerated(change.path) && !wasSecret(change))
    .sort((a, b) => (a.path < b.path ? -1 : 1));
  // With a pointer in place of its data, the base would fail, and any change to that data would pass for a fix.
  const unknown = changes.filter(({ before, after }) => lfsIdOf(before) && after && !lfsIdOf(after));
  if (unknown.length === 0) return changes;
  throw new SetupError(
    "target_unusable",
    `Git LFS has not fetched what ${listSome(unknown.map(({ path }) => path))} held in the base. Run \`git lfs fetch origin ${commit}\`.`,
  );
}

/** Committed files that differ from a commit, but that no sandbox is shown and so no test can judge. */
export function secretsChangedSince(target: Target, commit: string): string[] {
  if (target.hiddenSecrets.length === 0) return [];
  const differences = differencesFrom(checkoutOf(target), commit);
  return differences.filter(([path, before]) => before && target.isHidden(path)).map(([path]) => path);
}

export function uncommittedPaths(target: Target): string[] {
  if (!target.commit) return target.repository.isGit ? [...target.workingTree.paths] : [];
  return differencesFrom(checkoutOf(target), target.commit)
    .map(([path]) => path)
    .filter((path) => !target.isGenerated(path));
}

export function requireCleanAt(target: Target, revision: string): void {
  if (!target.commit || !/^[0-9a-f]{7,64}$/i.test(revision) || !target.commit.startsWith(revision.toLowerCase())) {
    const next = target.origin ? `Name that commit as ${target.origin.url}@${revision}` : "Check that commit out";
    throw new SetupError(
      "target_mismatch",
      `HEAD is ${target.commit ?? "no commit"}, not ${revision}. ${next}, or correct --target-commit.`,
    );
  }
  const dirty = uncommittedPaths(target);
  if (dirty.length === 0) return;
  throw new SetupError(
    "target_mismatch",
    `--target-commit needs a clean tree, and this has uncommitted work: ${listSome(dirty)}. Commit or stash it.`,
  );
}

function checkoutOf({ folder, repository, workingTree }: Target): Checkout {
  return { folder, git: repository.git, files: workingTree };
}
