import type { FileChange } from "../change.ts";
import { excerpt } from "../excerpt.ts";
import type { GuardedBase } from "./guarded-base.ts";
import { foldersOf, unsafePath } from "./names.ts";
import { indexOf, PathIndex } from "./path-index.ts";

/** Refuses a file that cannot stand beside the rest of the patched tree on every common file system. */
export function checkCollisions(changes: readonly FileChange[], paths: ReadonlySet<string>, base: GuardedBase): void {
  const afters = new Map(changes.map(({ path, after }) => [path, after]));
  const newPaths = new Set([...afters.keys()].filter((path) => afters.get(path) && !paths.has(path)));
  if (newPaths.size === 0) return;

  const existing = indexOf(paths);
  const added = new PathIndex(newPaths);
  const removed = new PathIndex(new Set([...afters.keys()].filter((path) => !afters.get(path) && paths.has(path))));
  const remains = (path: string): boolean => existing.filesAt(path) > removed.filesAt(path);

  for (const path of newPaths) {
    const baseFile = base.obstacleAbove(path);
    const obstacle = foldersOf(path).find((folder) => (afters.has(folder) ? afters.get(folder) : folder === baseFile));
    if (obstacle !== undefined) {
      const kind = afters.get(obstacle)?.mode === "symlink" ? "symlink" : "file";
      throw unsafePath(path, `lies under the ${kind} ${excerpt(obstacle)}. Put it in a real folder.`);
    }
    if (remains(path)) {
      throw unsafePath(path, "is a folder that still holds files. Choose another name, or delete them too.");
    }
    for (const entry of [...foldersOf(path), path]) {
      // Aliases that the base already had are not the patch's doing.
      if (existing.filesAt(entry) > 0) continue;
      const alias = existing.aliasesOf(entry).find(remains) ?? added.aliasesOf(entry)[0];
      if (alias === undefined) continue;
      const clash = `clashes with ${excerpt(alias)} where case or Unicode form is ignored, as on macOS`;
      throw unsafePath(path, `${clash}. Use one spelling, or another name.`);
    }
  }
}
