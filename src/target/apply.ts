import { rmSync } from "node:fs";
import { join } from "node:path";
import { type FileChange, type FileState, sameState } from "../patch/change.ts";
import { unique } from "../support/collections.ts";
import { messageOf, SetupError } from "../support/errors.ts";
import { foldersAbove, isRealFolder, liesInRealFolders, realPath } from "../support/places.ts";
import { type Store, stateStore, troubleWith } from "../support/storage.ts";
import { readState } from "./disk.ts";
import { abandonedJournals, type Journal, journalsOf, readJournal, writeJournal } from "./journal.ts";
import { accessOf, isFolderIn, removeDrafts, removeEmptyFolders, rewrite } from "./rewrite.ts";
import { withTreeLocked } from "./tree-lock.ts";

/**
 * Writes all the changes into the folder, or none. Returns the paths that are no longer as the changes expect, or
 * that `moved` names once it is our turn, in which case nothing was written. A journal lets the next run undo an apply
 * that was killed. What it throws is worded to follow a colon.
 */
export function applyToFolder(folder: string, changes: readonly FileChange[], moved = (): string[] => []): string[] {
  return withTreeLocked(folder, (isAlone) => {
    undoAbandoned(folder, isAlone);
    const fitting = new Set(thoseThatFit(folder, changes));
    const obstacles = [...changes.filter((change) => !fitting.has(change)).map(({ path }) => path), ...moved()];
    if (obstacles.length === 0) write(journalOf(folder, changes));
    return unique(obstacles);
  });
}

/** Whether there was one to undo, anywhere in the folder's repository. It waits for an apply that is under way. */
export function undoInterruptedApply(path: string): boolean {
  const folder = realPath(path);
  if (!isRealFolder(folder) || journalsOf(folder).length === 0) return false;
  try {
    return withTreeLocked(folder, (isAlone) => undoAbandoned(folder, isAlone));
  } catch (error) {
    const message = `An earlier --apply did not finish, and cannot be undone: ${messageOf(error)}. Then run again.`;
    throw new SetupError("storage_failed", message);
  }
}

function journalOf(folder: string, changes: readonly FileChange[]): Journal {
  const above = unique(changes.flatMap(({ path }) => foldersAbove(path))).filter((path) => isFolderIn(folder, path));
  return {
    folder,
    steps: changes.map((change) => ({ ...change, access: change.before && accessOf(join(folder, change.path)) })),
    folders: above.map((path) => [path, accessOf(join(folder, path))]),
  };
}

function write(journal: Journal): void {
  const { folder, steps } = journal;
  const path = writingTo(stateStore(), () => writeJournal(journal));
  try {
    writingTo(projectStore(folder), () => rewrite(folder, steps));
  } catch (error) {
    let wasUndone: boolean;
    try {
      wasUndone = undo(journal);
    } catch {
      throw new Error(`${messageOf(error)}. Some files could not be put back yet, which the next run here will do`);
    }
    if (wasUndone) {
      rmSync(path);
      throw error;
    }
  }
  rmSync(path);
}

function undoAbandoned(folder: string, isAlone: boolean): boolean {
  const undone = abandonedJournals(folder, isAlone).filter((path) => {
    const journal = readJournal(path);
    const wasUndone = journal && writingTo(projectStore(journal.folder), () => undo(journal));
    writingTo(stateStore(), () => rmSync(path));
    return wasUndone;
  });
  return undone.length > 0;
}

/**
 * Only files that still hold what we wrote are put back: the user may have edited others since.
 * False where all of them do. That apply is complete, and may have been committed.
 */
function undo({ folder, steps, folders }: Journal): boolean {
  const [paths, kept] = [steps.map(({ path }) => path), new Map(folders)];
  removeDrafts(folder, paths);
  const reversed = steps.map((step) => ({ ...step, before: step.after, after: step.before }));
  const written = thoseThatFit(folder, reversed);
  if (written.length === steps.length) return false;
  removeEmptyFolders(folder, paths, kept);
  rewrite(folder, written, kept);
  return true;
}

/** A change fits if its file is as it expects, and no file or symlink stays where it needs a folder. */
function thoseThatFit<Change extends FileChange>(folder: string, changes: readonly Change[]): Change[] {
  const stateOf = (path: string): FileState | undefined =>
    liesInRealFolders(folder, path) ? readState(join(folder, path)) : undefined;
  const matching = changes.filter(({ path, before }) => sameState(before, stateOf(path)));
  const deleted = new Set(matching.filter(({ after }) => !after).map(({ path }) => path));
  return matching.filter(({ path }) => foldersAbove(path).every((above) => deleted.has(above) || !stateOf(above)));
}

function projectStore(folder: string): Store {
  return { name: "the project", folder };
}

function writingTo<T>(store: Store, work: () => T): T {
  try {
    return work();
  } catch (error) {
    const trouble = troubleWith(store, error);
    throw trouble ? new Error(trouble) : error;
  }
}
