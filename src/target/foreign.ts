import { lstatSync } from "node:fs";
import { join } from "node:path";
import type { Files } from "../patch/change.ts";
import type { Layer } from "../sandbox/sandbox.ts";
import { mebibyte } from "../support/units.ts";

const mostCopiedBytes = 64 * mebibyte;

/**
 * An ordinary user's sandbox knows one user and one group, and the kernel refuses every write to a file or folder
 * of another, as in a checkout that a team shares. Such files are laid over themselves, as the user's own.
 */
export function copiesOfForeignFiles(folder: string, files: Files): Layer {
  const [uid, gid] = [process.geteuid?.(), process.getegid?.()];
  if (!uid) return new Map();
  let room = mostCopiedBytes;
  const foreign = [...files.paths].filter((path) => {
    const stat = lstatSync(join(folder, path), { throwIfNoEntry: false });
    if (!stat || (stat.uid === uid && stat.gid === gid) || stat.size > room) return false;
    room -= stat.size;
    return true;
  });
  return new Map(foreign.map((path) => [path, files.read(path)]));
}
