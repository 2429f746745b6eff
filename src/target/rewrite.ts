import * as fs from "node:fs";
import { dirname, join } from "node:path";
import type { FileState } from "../patch/change.ts";
import { createFile } from "../sandbox/layer.ts";
import { unique } from "../support/collections.ts";
import { sha256 } from "../support/digest.ts";
import { foldersAbove, isRealFolder, liesInRealFolders } from "../support/places.ts";
import type { Access, Step } from "./journal.ts";

/**
 * Takes these steps in the folder. Every new file is first written under another name, so a full disk stops it
 * before anything has changed. `kept` are folders that stay even if empty, and how to make them again.
 */
export function rewrite(folder: string, steps: readonly Step[], kept: ReadonlyMap<string, Access> = new Map()): void {
  const staged = steps.flatMap(({ path, after, access }) => {
    const [draft = ""] = draftsOf(folder, path);
    if (after) stage(draft, after, access);
    return after ? [{ path, draft }] : [];
  });
  // Deletions go first: a new file may stand where a folder was, or the other way round.
  const deleted = steps.filter(({ after }) => !after).map(({ path }) => path);
  for (const path of deleted) fs.rmSync(join(folder, path));
  const needed = unique(staged.flatMap(({ path }) => foldersAbove(path))).sort();
  removeEmptyFolders(folder, deleted, new Set([...needed, ...kept.keys()]));
  for (const path of needed) ensureFolder(join(folder, path), kept.get(path));
  for (const { path, draft } of staged) fs.renameSync(draft, join(folder, path));
}

/** Clears away what an interrupted `rewrite` of these paths had only prepared. */
export function removeDrafts(folder: string, paths: readonly string[]): void {
  for (const draft of paths.flatMap((path) => draftsOf(folder, path))) fs.rmSync(draft, { force: true });
}

export function removeEmptyFolders(
  folder: string,
  paths: readonly string[],
  spared: { has(path: string): boolean },
): void {
  for (const above of unique(paths.flatMap(foldersAbove)).sort().reverse()) {
    const place = join(folder, above);
    if (!spared.has(above) && isFolderIn(folder, above) && fs.readdirSync(place).length === 0) fs.rmdirSync(place);
  }
}

export function isFolderIn(top: string, path: string): boolean {
  return liesInRealFolders(top, path) && isRealFolder(join(top, path));
}

export function accessOf(path: string): Access {
  const { mode, uid, gid } = fs.lstatSync(path);
  return { mode, uid, gid };
}

/** Where the file's draft may lie: in each real folder above it, nearest first. */
function draftsOf(folder: string, path: string): string[] {
  const homes = [...foldersAbove(path).filter((above) => isFolderIn(folder, above)), ""];
  return homes.map((home) => join(folder, home, `.patchwarden-${sha256(path).slice(0, 16)}`));
}

function stage(draft: string, state: FileState, access: Access | undefined): void {
  createFile(draft, state);
  handOver(draft, access ?? accessOf(dirname(draft)));
  if (access && isRegular(access) && state.mode !== "symlink") fs.chmodSync(draft, permissionsFor(state, access));
}

function ensureFolder(path: string, access: Access | undefined): void {
  if (isRealFolder(path)) return;
  fs.mkdirSync(path);
  handOver(path, access ?? accessOf(dirname(path)));
  if (access) fs.chmodSync(path, access.mode);
}

/** Root's new files would be closed to the project's owner. */
function handOver(path: string, { uid, gid }: Access): void {
  try {
    fs.lchownSync(path, uid, gid);
  } catch {
    // Only root may give a file away, and not on every file system.
  }
}

/** The old permissions, with execution granted to those who may read, or taken from all, if the mode changes. */
function permissionsFor({ mode }: FileState, access: Access): number {
  const [bits, executable] = [access.mode & 0o777, mode === "executable"];
  if (executable === Boolean(bits & 0o100)) return bits;
  return executable ? bits | ((bits & 0o444) >> 2) : bits & 0o666;
}

function isRegular({ mode }: Access): boolean {
  return (mode & fs.constants.S_IFMT) === fs.constants.S_IFREG;
}
