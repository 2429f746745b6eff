import { lstatSync, readFileSync, readlinkSync } from "node:fs";
import type { FileState } from "../patch/change.ts";
import { ifPresent, SetupError } from "../support/errors.ts";

import { gibibyte } from "../support/units.ts";

/** Node reads no more at once. */
const largestFileBytes = 2 * gibibyte;

/** A file or symlink as it is on disk; anything else gives `undefined`. */
export function readState(path: string): FileState | undefined {
  return ifPresent(() => {
    const stat = lstatSync(path);
    if (stat.isSymbolicLink()) return { content: readlinkSync(path, "buffer"), mode: "symlink" };
    if (!stat.isFile()) return undefined;
    if (stat.size >= largestFileBytes)
      throw new SetupError(
        "input_too_large",
        `${path} is over the limit of 2 GiB for a file that is read whole. Commit it, or have git ignore it.`,
      );
    return { content: readFileSync(path), mode: stat.mode & 0o100 ? "executable" : "file" };
  });
}
