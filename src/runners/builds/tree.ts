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
 * False where it would copy over `mostBytes`: sparse or linked files take little room until they are copied.
 */
export function keepTree(
  from: string,
  to: string,
  twinOf: (path: string) => string | undefined,
  mostBytes = Infinity,
): boolean {
  let room = mostBytes;
  const visit = (folder: string): void => {
    mkdirSync(join(to, folder), { recursive: true });
    for (const entry of readdirSync(join(from, folder), { withFileTypes: true })) {
      const path = join(folder, entry.name);
      const [source, copy] = [join(from, path), join(to, path)];
      if (entry.isDirectory()) visit(path);
      else if (entry.isSymbolicLink()) symlinkSync(readlinkSync(source), copy);
      else if (entry.isFile() && !linked(twinOf(path), copy)) {
        const { mtimeMs, mode, size } = lstatSync(source);
        room -= size;
        if (room < 0) return;
        copyFileSync(source, copy, constants.COPYFILE_FICLONE);
        chmodSync(copy, (mode & 0o755) | 0o644);
        utimesSync(copy, mtimeMs / 1000, mtimeMs / 1000);
      }
    }
  };
  visit("");
  return room >= 0;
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
  const differs = (path: string): boolean => {
    const [place, content] = [join(written, prefix, path), files.read(path)?.content];
    return lstatSync(place).size !== content?.length || !readState(place)?.content.equals(content);
  };
  const own = surveyFolder(written).files.flatMap((path) => (path.startsWith(prefix) ? path.slice(prefix.length) : []));
  return own.filter((path) => files.has(path) && differs(path));
}
