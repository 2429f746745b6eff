import { lstatSync, readFileSync, readlinkSync } from "node:fs";
import type { FileState } from "../patch/change.ts";
import { ifPresent } from "../support/errors.ts";

/** A file or symlink as it is on disk; anything else gives `undefined`. */
export function readState(path: string): FileState | undefined {
  const stat = ifPresent(() => lstatSync(path));
  if (stat?.isSymbolicLink()) return { content: readlinkSync(path, "buffer"), mode: "symlink" };
  if (!stat?.isFile()) return undefined;
  return { content: readFileSync(path), mode: stat.mode & 0o100 ? "executable" : "file" };
}
