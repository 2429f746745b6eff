import { chmodSync, existsSync, lstatSync, mkdirSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { messageOf, SetupError } from "./errors.ts";
import { abandonedIn, ownedName } from "./owner.ts";
import { realPath } from "./places.ts";
import { explained, scratchPrefix, temporaryStore } from "./storage.ts";

/** A private temporary folder. It is named for our process, so that a later run can clear up after a `kill -9`. */
export class Scratch {
  readonly path: string;

  constructor() {
    try {
      this.path = join(realPath(tmpdir()), ownedName(scratchPrefix));
      sweepAbandoned();
      mkdirSync(this.path, { mode: 0o700 });
    } catch (error) {
      const failure = explained(error, temporaryStore());
      if (failure instanceof SetupError) throw failure;
      throw new SetupError("storage_failed", `No temporary folder can be made: ${messageOf(error)}. Correct TMPDIR.`);
    }
  }

  folder(): string {
    return mkdtempSync(join(this.path, "part-"));
  }

  /** Whether it is really gone. */
  remove(): boolean {
    return removeFolder(this.path);
  }
}

/** Whether the folder is gone. What cannot be removed must not cost the run its verdict, or stop every later run. */
export function removeFolder(path: string): boolean {
  try {
    unlock(path);
    rmSync(path, { recursive: true, force: true, maxRetries: 2 });
    return true;
  } catch {
    return !existsSync(path);
  }
}

/** Tests leave read-only folders behind, and only root can empty those. */
function unlock(folder: string): void {
  chmodSync(folder, 0o700);
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    if (entry.isDirectory()) unlock(join(folder, entry.name));
  }
}

function sweepAbandoned(): void {
  for (const path of abandonedIn(tmpdir(), scratchPrefix)) {
    const found = lstatSync(path, { throwIfNoEntry: false });
    if (found?.isDirectory() && found.uid === process.getuid?.()) removeFolder(path);
  }
}
