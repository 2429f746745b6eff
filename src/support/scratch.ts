import { existsSync, lstatSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { realPath } from "./places.ts";

const scratchName = /^patchwarden-scratch-(\d+)-/;

/** A private temporary folder. Its name holds our process id, so that a later run can clear up after a `kill -9`. */
export class Scratch {
  readonly path: string;

  constructor() {
    sweepAbandoned();
    this.path = realPath(mkdtempSync(join(tmpdir(), `patchwarden-scratch-${process.pid}-`)));
  }

  folder(): string {
    return mkdtempSync(join(this.path, "part-"));
  }

  /** Whether it is really gone. */
  remove(): boolean {
    rmSync(this.path, { recursive: true, force: true });
    return !existsSync(this.path);
  }
}

function sweepAbandoned(): void {
  for (const name of readdirSync(tmpdir())) {
    const owner = scratchName.exec(name)?.[1];
    if (owner === undefined || isRunning(Number(owner))) continue;
    const path = join(tmpdir(), name);
    const ours = lstatSync(path, { throwIfNoEntry: false })?.uid === process.getuid?.();
    if (ours) rmSync(path, { recursive: true, force: true, maxRetries: 2 });
  }
}

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}
