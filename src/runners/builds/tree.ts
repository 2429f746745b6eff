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
import type { Workspace } from "../../sandbox/sandbox.ts";
import { readState } from "../../target/disk.ts";
import type { Snapshot } from "../../target/snapshot.ts";
import { surveyFolder } from "../../target/survey.ts";

/**
 * Makes `to` a likeness of the folder `from`, times included, since build tools go by those. `twinOf` names a host
 * file that is known to be the same as one in it; that is linked, and not copied. No symlink is followed.
 */
export function keepTree(from: string, to: string, twinOf: (path: string) => string | undefined, below = ""): void {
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

/** The files of the snapshot that a finished task left otherwise than it found them. */
export function rewrittenIn({ written }: Workspace, prefix: string, files: Snapshot): string[] {
  return surveyFolder(written)
    .files.filter((path) => path.startsWith(prefix) && files.has(path.slice(prefix.length)))
    .filter(
      (path) =>
        readState(join(written, path))?.content.equals(
          files.read(path.slice(prefix.length))?.content ?? Buffer.of(),
        ) === false,
    )
    .map((path) => path.slice(prefix.length));
}
