import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { FileChange, FileMode, FileState } from "../patch/change.ts";
import { sha256 } from "../support/digest.ts";
import { ifPresent } from "../support/errors.ts";
import { abandonedIn, ownedName } from "../support/owner.ts";
import { stateFolder } from "../support/places.ts";
import { treeOf } from "./tree-lock.ts";

/** Who owns a file, and who may read it. A patch says nothing of these, so they must not change. */
export interface Access {
  readonly mode: number;
  readonly uid: number;
  readonly gid: number;
}

export interface Step extends FileChange {
  /** Of the file as it was before the apply. */
  readonly access: Access | undefined;
}

/** What is about to be written to a project, noted outside it. */
export interface Journal {
  readonly folder: string;
  readonly steps: readonly Step[];
  /** The folders above the steps that were there before. */
  readonly folders: readonly (readonly [string, Access])[];
}

type Stored = { content: string; mode: FileMode } | undefined;
type StoredStep = Omit<Step, "before" | "after"> & { before: Stored; after: Stored };

const unfinished = ".new";

/** Returns its path. */
export function writeJournal(journal: Journal): string {
  const path = join(journalFolder(), ownedName(prefixOf(journal.folder)));
  const steps = journal.steps.map((step) => ({ ...step, before: store(step.before), after: store(step.after) }));
  mkdirSync(journalFolder(), { recursive: true, mode: 0o700 });
  try {
    writeFileSync(path + unfinished, JSON.stringify({ ...journal, steps }), { flush: true });
    renameSync(path + unfinished, path);
  } finally {
    rmSync(path + unfinished, { force: true });
  }
  return path;
}

/** `undefined` for a half-written one: nothing was applied after it. */
export function readJournal(path: string): Journal | undefined {
  if (path.endsWith(unfinished)) return undefined;
  const stored: Omit<Journal, "steps"> & { steps: StoredStep[] } = JSON.parse(readFileSync(path, "utf8"));
  const steps = stored.steps.map((step) => ({ ...step, before: restore(step.before), after: restore(step.after) }));
  return { ...stored, steps };
}

/** Those of the applies to this folder's tree that have begun and not ended. */
export function journalsOf(folder: string): string[] {
  const [names, prefix] = [ifPresent(() => readdirSync(journalFolder())) ?? [], prefixOf(folder)];
  return names.filter((name) => name.startsWith(prefix)).map((name) => join(journalFolder(), name));
}

/** A dying process gives up the tree's lock before it looks dead, so whoever holds the lock goes by that alone. */
export function abandonedJournals(folder: string, holdsLock: boolean): string[] {
  return holdsLock ? journalsOf(folder) : abandonedIn(journalFolder(), prefixOf(folder));
}

function journalFolder(): string {
  return join(stateFolder(), "applying");
}

function prefixOf(folder: string): string {
  return `${sha256(treeOf(folder))}-`;
}

function store(state: FileState | undefined): Stored {
  return state && { mode: state.mode, content: state.content.toString("base64") };
}

function restore(stored: Stored): FileState | undefined {
  return stored && { mode: stored.mode, content: Buffer.from(stored.content, "base64") };
}
