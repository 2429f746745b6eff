import {
  chmodSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { type FileChange, type FileMode, type FileState, sameState } from "../patch/change.ts";
import { createFile } from "../sandbox/layer.ts";
import { sha256 } from "../support/digest.ts";
import { ifPresent } from "../support/errors.ts";
import { foldersAbove, realPath, stateFolder } from "../support/places.ts";
import { isRunning } from "../support/scratch.ts";
import { readState } from "./disk.ts";

type Stored = { content: string; mode: FileMode } | undefined;
type Journal = { path: string; before: Stored; after: Stored }[];

/**
 * Writes all the changes into the folder, or none. Returns the paths that are no longer as the changes expect, in
 * which case nothing was written. A journal outside the project lets the next run undo an apply that was killed.
 */
export function applyToFolder(folder: string, changes: readonly FileChange[]): string[] {
  const moved = changes.filter(({ path, before }) => !sameState(before, readState(join(folder, path))));
  if (moved.length > 0) return moved.map(({ path }) => path);

  const journal = join(journalFolder(), `${sha256(folder)}-${process.pid}`);
  const entries: Journal = changes.map(({ path, before, after }) => ({
    path,
    before: store(before),
    after: store(after),
  }));
  mkdirSync(journalFolder(), { recursive: true, mode: 0o700 });
  writeFileSync(`${journal}.new`, JSON.stringify(entries), { flush: true });
  renameSync(`${journal}.new`, journal);
  try {
    write(folder, changes);
  } catch (error) {
    undo(folder, journal);
    throw error;
  }
  rmSync(journal);
  return [];
}

export function undoInterruptedApply(path: string): void {
  const folder = realPath(path);
  for (const name of ifPresent(() => readdirSync(journalFolder())) ?? []) {
    const [owner, pid] = name.split("-");
    if (owner !== sha256(folder) || isRunning(Number.parseInt(pid ?? "", 10))) continue;
    if (name.endsWith(".new")) rmSync(join(journalFolder(), name));
    else undo(folder, join(journalFolder(), name));
  }
}

function journalFolder(): string {
  return join(stateFolder(), "applying");
}

/** Only files that still hold what we wrote are put back: the user may have edited others since. */
function undo(folder: string, journal: string): void {
  const entries: Journal = JSON.parse(readFileSync(journal, "utf8"));
  for (const { path } of entries) ifPresent(() => rmSync(stagingPath(join(folder, path))));
  const reversed = entries.map(({ path, before, after }) => ({ path, before: restore(after), after: restore(before) }));
  write(
    folder,
    reversed.filter(({ path, before }) => sameState(before, readState(join(folder, path)))),
  );
  rmSync(journal);
}

function write(folder: string, changes: readonly FileChange[]): void {
  // Deletions go first: a new file may stand where a folder was, or the other way round.
  for (const { path } of changes.filter(({ after }) => !after)) {
    rmSync(join(folder, path));
    for (const above of foldersAbove(path))
      if (readdirSync(join(folder, above)).length === 0) rmdirSync(join(folder, above));
  }
  for (const { path, before, after } of changes) {
    if (!after) continue;
    const file = join(folder, path);
    createFile(stagingPath(file), after);
    if (before?.mode === after.mode && after.mode !== "symlink") chmodSync(stagingPath(file), lstatSync(file).mode);
    renameSync(stagingPath(file), file);
  }
}

function stagingPath(file: string): string {
  return join(dirname(file), `.patchwarden-${sha256(basename(file)).slice(0, 16)}`);
}

function store(state: FileState | undefined): Stored {
  return state && { mode: state.mode, content: state.content.toString("base64") };
}

function restore(stored: Stored): FileState | undefined {
  return stored && { mode: stored.mode, content: Buffer.from(stored.content, "base64") };
}
