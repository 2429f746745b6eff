import {
  chmodSync,
  constants,
  copyFileSync,
  linkSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  symlinkSync,
  utimesSync,
} from "node:fs";
import { join } from "node:path";
import { isRealFolder } from "../../support/places.ts";

/**
 * Makes `to` a likeness of the folder `from`, times included, since build tools go by those. `twinOf` names a host
 * file that is known to be the same as one in it; that is linked, and not copied. No symlink is followed.
 */
export function keepTree(from: string, to: string, twinOf: (path: string) => string | undefined, below = ""): void {
  if (!isRealFolder(join(from, below))) return;
  mkdirSync(join(to, below), { recursive: true });
  for (const entry of readdirSync(join(from, below), { withFileTypes: true })) {
    const path = join(below, entry.name);
    const [source, copy] = [join(from, path), join(to, path)];
    if (entry.isDirectory()) keepTree(from, to, twinOf, path);
    else if (entry.isSymbolicLink()) symlinkSync(readlinkSync(source), copy);
    else if (entry.isFile() && !linked(twinOf(path), copy)) {
      copyFileSync(source, copy, constants.COPYFILE_FICLONE);
      const { mtimeMs, mode } = lstatSync(source);
      chmodSync(copy, (mode & 0o755) | 0o644);
      utimesSync(copy, mtimeMs / 1000, mtimeMs / 1000);
    }
  }
}

/** Nothing ever writes to a kept file, so links are as good as copies. */
export function cloneTree(from: string, to: string): void {
  keepTree(from, to, (path) => join(from, path));
}

function linked(twin: string | undefined, copy: string): boolean {
  try {
    if (twin) linkSync(twin, copy);
    return twin !== undefined;
  } catch {
    return false;
  }
}
