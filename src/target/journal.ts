import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { FileChange, FileMode, FileState } from "../patch/change.ts";
import { sha256 } from "../support/digest.ts";
import { ifPresent } from "../support/errors.ts";
import { isRunning, ownerName } from "../support/owner.ts";
import { stateFolder } from "../support/places.ts";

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

type Stored = { content: string; mode: FileMode } | undefined;
type StoredStep = Omit<Step, "before" | "after"> & { before: Stored; after: Stored };

/** Notes, outside the project, what is about to be written to it. Returns the journal's path. */
export function writeJournal(folder: string, steps: readonly Step[]): string {
  const journal = join(journalFolder(), `${sha256(folder)}-${ownerName()}`);
  const stored = steps.map((step): StoredStep => ({ ...step, before: store(step.before), after: store(step.after) }));
  mkdirSync(journalFolder(), { recursive: true, mode: 0o700 });
  writeFileSync(`${journal}.new`, JSON.stringify(stored), { flush: true });
  renameSync(`${journal}.new`, journal);
  return journal;
}

export function readJournal(journal: string): Step[] {
  const stored: StoredStep[] = JSON.parse(readFileSync(journal, "utf8"));
  return stored.map((step) => ({ ...step, before: restore(step.before), after: restore(step.after) }));
}

/** The folder's journals whose writers have died. A half-written one is dropped: nothing was applied after it. */
export function abandonedJournals(folder: string): string[] {
  const form = new RegExp(`^${sha256(folder)}-(\\d+-\\d+)(\\.new)?$`);
  return (ifPresent(() => readdirSync(journalFolder())) ?? []).flatMap((name) => {
    const [, owner, unfinished] = form.exec(name) ?? [];
    if (!owner || isRunning(owner)) return [];
    if (!unfinished) return [join(journalFolder(), name)];
    rmSync(join(journalFolder(), name), { force: true });
    return [];
  });
}

function journalFolder(): string {
  return join(stateFolder(), "applying");
}

function store(state: FileState | undefined): Stored {
  return state && { mode: state.mode, content: state.content.toString("base64") };
}

function restore(stored: Stored): FileState | undefined {
  return stored && { mode: stored.mode, content: Buffer.from(stored.content, "base64") };
}
