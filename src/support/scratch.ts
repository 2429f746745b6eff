import { chmodSync, existsSync, lstatSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isRunning, ownerName } from "./owner.ts";
import { realPath } from "./places.ts";

const scratchName = /^patchwarden-scratch-(\d+-\d+)-/;

/** A private temporary folder. It is named for our process, so that a later run can clear up after a `kill -9`. */
export class Scratch {
  readonly path: string;

  constructor() {
    sweepAbandoned();
    this.path = realPath(mkdtempSync(join(tmpdir(), `patchwarden-scratch-${ownerName()}-`)));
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
  for (const name of readdirSync(tmpdir())) {
    const owner = scratchName.exec(name)?.[1];
    if (owner === undefined) continue;
    const path = join(tmpdir(), name);
    const found = lstatSync(path, { throwIfNoEntry: false });
    if (found?.isDirectory() && found.uid === process.getuid?.() && !isRunning(owner)) removeFolder(path);
  }
}
