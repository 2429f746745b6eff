import { accessSync, constants, type Dirent, lstatSync, readdirSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { ifPresent } from "./errors.ts";

export const packageRoot: string = resolve(fileURLToPath(import.meta.url), "../../..");

/** Holds the runs' folders and the signing key. No sandbox sees it. */
export function stateFolder(): string {
  return join(process.env.XDG_STATE_HOME || join(homedir(), ".local", "state"), "patchwarden");
}

/** Unlike the state folder, parts of it are shown to sandboxes. */
export function cacheFolder(): string {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "patchwarden");
}

/** Whether `path` is `folder` or lies below it. Both are absolute, or both relative. */
export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith("/") ? folder : `${folder}/`);
}

/** The folders above a path, nearest first: `a/b/c` gives `a/b` and `a`. */
export function foldersAbove(path: string): string[] {
  const folders: string[] = [];
  for (let [child, parent] = [path, dirname(path)]; parent !== child && parent !== "."; parent = dirname(parent)) {
    folders.push(parent);
    child = parent;
  }
  return folders;
}

/** Resolves symlinks as far as the path exists. */
export function realPath(path: string): string {
  const absolute = resolve(path);
  return ifPresent(() => realpathSync(absolute)) ?? join(realPath(dirname(absolute)), basename(absolute));
}

/** Whether each folder above the relative `path` is a real one in `top`, so that no symlink can lead out of it. */
export function liesInRealFolders(top: string, path: string): boolean {
  return foldersAbove(path)
    .reverse()
    .every((folder) => isRealFolder(join(top, folder)));
}

export function isRealFolder(path: string): boolean {
  return ifPresent(() => lstatSync(path))?.isDirectory() ?? false;
}

export function holdsHome(folder: string): boolean {
  return isWithin(realPath(homedir()), realPath(folder));
}

export function isFile(path: string): boolean {
  return ifPresent(() => statSync(path))?.isFile() ?? false;
}

/** Relative `PATH` entries are passed over: they would let a repository supply the program. */
export function findProgram(name: string, alsoIn: readonly string[] = []): string | undefined {
  const folders = [...(process.env.PATH ?? "").split(delimiter).filter(isAbsolute), ...alsoIn];
  return folders.map((folder) => join(folder, name)).find(isExecutable);
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return isFile(path);
  } catch {
    return false;
  }
}

/** What we may not list, a test may not list either: a database's volume, say. */
export function listFolder(path: string): Dirent[] {
  try {
    return readdirSync(path, { withFileTypes: true });
  } catch {
    return [];
  }
}
