import type { FileChange } from "../../patch/change.ts";
import { withText } from "../../target/snapshot.ts";
import type { Referee } from "../referee.ts";
import type { Ruling } from "../ruling.ts";
import { screenScope } from "../screen/scope.ts";
import { changesDependencies } from "./screen.ts";

interface Ruled {
  readonly changes: readonly FileChange[];
  readonly ruling: Ruling;
}

/** What brings the lockfiles up to a patch, to be applied after it. The policy binds this as it binds the patch. */
export function lockfilesOf(candidate: Ruled | undefined, referee: Referee | undefined): FileChange[] {
  if (!candidate || !referee) return [];
  const [{ changes, ruling }, scope] = [candidate, referee.brief];
  const texts = (ruling.dependencies ?? []).flatMap(({ lockfiles }) => Object.entries(lockfiles));
  if (texts.length === 0 || !changesDependencies(changes, scope.base)) return [];
  const patched = scope.base.with(changes);
  const all = texts
    .filter(([path, text]) => patched.has(path) && patched.text(path) !== text)
    .map(([path, text]) => ({ path, before: patched.read(path), after: withText(patched.read(path), text) }));
  const barred = screenScope(all, scope).map(({ file }) => file);
  return all.filter(({ path }) => !barred.includes(path));
}

/** The patch and its lockfiles, as changes to the base. */
export function withLockfiles(candidate: Ruled, referee: Referee | undefined): FileChange[] {
  const locks = lockfilesOf(candidate, referee).map((lock) => ({
    ...lock,
    before: referee?.brief.base.read(lock.path),
  }));
  return [...candidate.changes.filter(({ path }) => !locks.some((lock) => lock.path === path)), ...locks];
}
