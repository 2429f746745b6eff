import { spawnSync } from "node:child_process";
import { closeSync, constants, existsSync, openSync } from "node:fs";
import { join } from "node:path";
import { findProgram, foldersAbove } from "../support/places.ts";

const longestWaitMs = 60_000;
/** The flag with which `open` takes the same lock on macOS, which has no `flock` program. */
const lockOnOpen = process.platform === "darwin" ? 0x20 : 0;

/** The repository's top, or else the folder. Projects that share one may overlap. */
export function treeOf(folder: string): string {
  return [folder, ...foldersAbove(folder)].find((above) => existsSync(join(above, ".git"))) ?? folder;
}

/**
 * Does the work while no other process writes to this tree. The lock is the kernel's, on the folder itself: it takes
 * no file, holds between users, and ends with its holder. Where the system has no such locks, the work goes ahead,
 * and is told that it may not be alone.
 */
export function withTreeLocked<T>(folder: string, work: (isAlone: boolean) => T): T {
  const tree = treeOf(folder);
  const handle = openSync(tree, constants.O_RDONLY | lockOnOpen);
  try {
    // The lock belongs to the open folder, so it stays ours once the program that took it has ended.
    const flock = lockOnOpen ? undefined : findProgram("flock", ["/usr/bin", "/bin"]);
    const taking = flock
      ? spawnSync(flock, ["0"], { stdio: [handle, "ignore", "ignore"], timeout: longestWaitMs })
      : undefined;
    if (taking?.signal) throw new Error(`another process holds the lock on ${tree}. Let that one end`);
    return work(lockOnOpen !== 0 || taking?.status === 0);
  } finally {
    closeSync(handle);
  }
}
