import type { FileChange, FileState } from "../change.ts";
import { excerpt } from "../excerpt.ts";
import type { GuardedBase } from "./guarded-base.ts";
import { fold, nameFault, spellingFault, unsafePath } from "./names.ts";

/** Linux gives up after as many. */
const MAX_HOPS = 40;

type TargetOf = (path: string) => string | undefined;

/** Follows every new or changed symlink through the tree as the patch leaves it. */
export function checkSymlinks(changes: readonly FileChange[], base: GuardedBase): void {
  const links = changes.filter(({ after }) => after?.mode === "symlink");
  const changed = new Map(changes.map(({ path, after }) => [path, after]));
  // Where case is ignored, a target reaches a new link under any spelling.
  const linksByAlias = new Map(links.map(({ path, after }) => [fold(path), after]));
  const targetOf: TargetOf = (path) =>
    linkTarget((changed.has(path) ? changed.get(path) : base.lookUp(path)) ?? linksByAlias.get(fold(path)));

  for (const { path } of links) {
    const fault = routeFault(path, targetOf);
    if (!fault) continue;
    const link = `is a symlink to ${excerpt(targetOf(path) ?? "")}`;
    throw unsafePath(path, `${link}, a route that ${fault}. Link by a relative path that stays in the project.`);
  }
}

function linkTarget(state: FileState | undefined): string | undefined {
  return state?.mode === "symlink" ? state.content.toString("utf8") : undefined;
}

/** Walks part by part as the kernel does, because `..` after a symlink cannot be cancelled on paper. */
function routeFault(link: string, targetOf: TargetOf): string | undefined {
  const reached: string[] = [];
  const pending = link.split("/").reverse();
  let hops = 0;

  for (let part = pending.pop(); part !== undefined; part = pending.pop()) {
    if (part === "" || part === ".") continue;
    if (part === "..") {
      if (reached.pop() === undefined) return "leaves the project";
      continue;
    }
    const path = [...reached, part].join("/");
    const pathFault = nameFault(path);
    if (pathFault) return pathFault;

    const target = targetOf(path);
    if (target === undefined) {
      reached.push(part);
      continue;
    }
    const targetFault = ++hops > MAX_HOPS ? "goes round in a loop" : spellingFault(target);
    if (targetFault) return targetFault;
    pending.push(...target.split("/").reverse());
  }
  return undefined;
}
