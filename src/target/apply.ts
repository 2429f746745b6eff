import {
  chmodSync,
  constants,
  lchownSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmdirSync,
  rmSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { type FileChange, type FileState, sameState } from "../patch/change.ts";
import { createFile } from "../sandbox/layer.ts";
import { sha256 } from "../support/digest.ts";
import { foldersAbove, isRealFolder, liesInRealFolders, realPath } from "../support/places.ts";
import { readState } from "./disk.ts";
import { type Access, abandonedJournals, readJournal, type Step, writeJournal } from "./journal.ts";

/**
 * Writes all the changes into the folder, or none. Returns the paths that are no longer as the changes expect, in
 * which case nothing was written. A journal lets the next run undo an apply that was killed.
 */
export function applyToFolder(folder: string, changes: readonly FileChange[]): string[] {
  const fitting = new Set(thoseThatFit(folder, changes));
  if (fitting.size < changes.length) return changes.filter((change) => !fitting.has(change)).map(({ path }) => path);

  const steps = changes.map((change) => ({ ...change, access: change.before && accessOf(join(folder, change.path)) }));
  const journal = writeJournal(folder, steps);
  try {
    write(folder, steps);
  } catch (error) {
    undo(folder, journal);
    throw error;
  }
  rmSync(journal);
  return [];
}

/** Whether there was one to undo. */
export function undoInterruptedApply(path: string): boolean {
  const folder = realPath(path);
  const journals = abandonedJournals(folder);
  for (const journal of journals) undo(folder, journal);
  return journals.length > 0;
}

/** Only files that still hold what we wrote are put back: the user may have edited others since. */
function undo(folder: string, journal: string): void {
  const steps = readJournal(journal);
  for (const { path, before } of steps) {
    if (liesInRealFolders(folder, path)) rmSync(stagingPath(join(folder, path)), { force: true });
    if (!before) removeEmptyFolders(folder, path);
  }
  const reversed = steps.map((step) => ({ ...step, before: step.after, after: step.before }));
  write(folder, thoseThatFit(folder, reversed));
  rmSync(journal);
}

/** A change fits if its file is as it expects, and no file or symlink stays where it needs a folder. */
function thoseThatFit<Change extends FileChange>(folder: string, changes: readonly Change[]): Change[] {
  const stateOf = (path: string): FileState | undefined =>
    liesInRealFolders(folder, path) ? readState(join(folder, path)) : undefined;
  const matching = changes.filter(({ path, before }) => sameState(before, stateOf(path)));
  const deleted = new Set(matching.filter(({ after }) => !after).map(({ path }) => path));
  return matching.filter(({ path }) => foldersAbove(path).every((above) => deleted.has(above) || !stateOf(above)));
}

function write(folder: string, steps: readonly Step[]): void {
  // Deletions go first: a new file may stand where a folder was, or the other way round.
  const needed = new Set(steps.flatMap(({ path, after }) => (after ? foldersAbove(path) : [])));
  for (const { path } of steps.filter(({ after }) => !after)) {
    rmSync(join(folder, path));
    removeEmptyFolders(folder, path, needed);
  }
  for (const { path, after, access } of steps) {
    if (!after) continue;
    for (const above of foldersAbove(path).reverse()) ensureFolder(join(folder, above));
    replaceFile(join(folder, path), after, access);
  }
}

function ensureFolder(path: string): void {
  if (isRealFolder(path)) return;
  mkdirSync(path);
  handOver(path, accessOf(dirname(path)));
}

function replaceFile(file: string, state: FileState, access: Access | undefined): void {
  const staged = stagingPath(file);
  createFile(staged, state);
  handOver(staged, access ?? accessOf(dirname(file)));
  if (access && isRegular(access) && state.mode !== "symlink") chmodSync(staged, permissionsFor(state, access));
  renameSync(staged, file);
}

/** Root's new files would be closed to the project's owner. */
function handOver(path: string, { uid, gid }: Access): void {
  try {
    lchownSync(path, uid, gid);
  } catch {
    // Only root may give a file away, and not on every file system.
  }
}

/** The old permissions, with execution granted to those who may read, or taken from all, if the mode changes. */
function permissionsFor({ mode }: FileState, access: Access): number {
  const [bits, executable] = [access.mode & 0o777, mode === "executable"];
  if (executable === Boolean(bits & 0o100)) return bits;
  return executable ? bits | ((bits & 0o444) >> 2) : bits & 0o666;
}

function removeEmptyFolders(folder: string, path: string, needed: ReadonlySet<string> = new Set()): void {
  for (const above of foldersAbove(path)) {
    const place = join(folder, above);
    const isEmpty = liesInRealFolders(folder, above) && isRealFolder(place) && readdirSync(place).length === 0;
    if (isEmpty && !needed.has(above)) rmdirSync(place);
  }
}

function accessOf(path: string): Access {
  const { mode, uid, gid } = lstatSync(path);
  return { mode, uid, gid };
}

function isRegular({ mode }: Access): boolean {
  return (mode & constants.S_IFMT) === constants.S_IFREG;
}

function stagingPath(file: string): string {
  return join(dirname(file), `.patchwarden-${sha256(basename(file)).slice(0, 16)}`);
}
