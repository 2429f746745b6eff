import { existsSync, statfsSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { messageOf, SetupError } from "./errors.ts";
import { cacheFolder, foldersAbove, isWithin, realPath, stateFolder } from "./places.ts";

/** A folder that patchwarden writes to. */
export interface Store {
  readonly name: string;
  readonly folder: string;
  /** How the user can have another one used. */
  readonly otherwise?: string;
}

export const scratchPrefix = "patchwarden-scratch-";

export function stateStore(): Store {
  return { name: "the state folder", folder: stateFolder(), otherwise: "set XDG_STATE_HOME to another folder" };
}

export function cacheStore(): Store {
  return { name: "the cache", folder: cacheFolder(), otherwise: "set XDG_CACHE_HOME to another folder" };
}

export function temporaryStore(): Store {
  return { name: "the temporary folder", folder: tmpdir(), otherwise: "set TMPDIR to another folder" };
}

const codeOf = (error: unknown): string => (error as NodeJS.ErrnoException | undefined)?.code ?? "";
const isFull = (error: unknown): boolean => ["ENOSPC", "EDQUOT"].includes(codeOf(error));
const isLocked = (error: unknown): boolean => ["EROFS", "EACCES", "EPERM"].includes(codeOf(error));

/** The cause of a failed write and the next step, to follow a colon. `undefined` where the store is not to blame. */
export function troubleWith({ name, folder, otherwise }: Store, error: unknown): string | undefined {
  const or = otherwise ? `, or ${otherwise}` : "";
  if (isFull(error)) return `the disk that holds ${name} ${folder} is full. Free some space${or}`;
  if (isLocked(error)) return `${name} ${folder} cannot be written to (${messageOf(error)}). Make it writable${or}`;
  return undefined;
}

/** A full or read-only folder of ours is no fault of patchwarden's, and becomes a `SetupError`. Other errors stay. */
export function explained(error: unknown, store = storeBehind(error)): unknown {
  const trouble = store && troubleWith(store, error);
  return trouble ? new SetupError("storage_failed", `The run cannot go on: ${trouble}.`) : error;
}

function storeBehind(error: unknown): Store | undefined {
  if (!isFull(error) && !isLocked(error)) return undefined;
  const [kept, temporary] = [[stateStore(), cacheStore()], temporaryStore()];
  const { path, dest = path } = error as { path?: string; dest?: string };
  // A write to an open file fails with no path.
  if (!dest) return isFull(error) ? [...kept, temporary].sort((a, b) => roomIn(a) - roomIn(b))[0] : undefined;
  const spellings = ({ folder }: Store): string[] => [folder, orElse(() => realPath(folder), folder)];
  if (spellings(temporary).some((folder) => dest.startsWith(join(folder, scratchPrefix)))) return temporary;
  return kept.find((store) => spellings(store).some((folder) => isWithin(dest, folder) || isWithin(folder, dest)));
}

function roomIn({ folder }: Store): number {
  const nearest = [folder, ...foldersAbove(folder)].find((path) => existsSync(path)) ?? "/";
  const disk = orElse(() => statfsSync(nearest), undefined);
  return disk ? disk.bavail * disk.bsize : Infinity;
}

function orElse<T>(find: () => T, fallback: T): T {
  try {
    return find();
  } catch {
    return fallback;
  }
}
