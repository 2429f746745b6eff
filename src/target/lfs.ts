import { join, resolve } from "node:path";
import type { FileState } from "../patch/change.ts";
import { sha256 } from "../support/digest.ts";
import { kibibyte } from "../support/units.ts";
import { readState } from "./disk.ts";
import type { Git } from "./git.ts";

export const largestPointerBytes: number = kibibyte;
const pointer = /^version https:\/\/git-lfs\.github\.com\/spec\/v1\r?\n(?:ext-.*\r?\n)*oid sha256:([\da-f]{64})\r?\n/;

/** The digest of the content that a Git LFS pointer stands for. `undefined` for any other file. */
export function lfsIdOf(state: FileState | undefined): string | undefined {
  return state && state.content.length < largestPointerBytes ? pointer.exec(`${state.content}`)?.[1] : undefined;
}

/** Reads the content that Git LFS has already fetched, without running it. */
export function lfsStoreOf(git: Git, folder: string): (id: string) => Buffer | undefined {
  const common = resolve(folder, git.ask(["rev-parse", "--git-common-dir"]) ?? ".git");
  const objects = join(resolve(common, git.ask(["config", "lfs.storage"]) ?? "lfs"), "objects");
  return (id) => {
    const content = readState(join(objects, id.slice(0, 2), id.slice(2, 4), id))?.content;
    return content && sha256(content) === id ? content : undefined;
  };
}
