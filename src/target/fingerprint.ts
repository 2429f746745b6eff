import { createHash } from "node:crypto";
import { lstatSync, readlinkSync, type Stats } from "node:fs";
import { join } from "node:path";
import { type FileState, gitModes } from "../patch/change.ts";
import { sha256, sha256OfFile } from "../support/digest.ts";
import { ifPresent } from "../support/errors.ts";

interface Entry {
  /** Changes whenever the file is written to; unlike mtime, a program cannot set it back. */
  readonly stamp: string;
  readonly hash: string;
}

/** The content of a set of files at one moment. */
export class Fingerprint {
  readonly digest: string;
  readonly #entries = new Map<string, Entry>();

  /** Files that were not touched since `earlier` are not read again. */
  constructor(folder: string, paths: Iterable<string>, earlier?: Fingerprint) {
    const all = createHash("sha256");
    for (const path of [...paths].sort()) {
      const stat = ifPresent(() => lstatSync(join(folder, path)));
      if (!stat) continue;
      const stamp = `${stat.ino} ${stat.size} ${stat.ctimeMs}`;
      const known = earlier ? earlier.#entries.get(path) : undefined;
      const hash = known?.stamp === stamp ? known.hash : ifPresent(() => hashOf(join(folder, path), stat));
      if (!hash) continue;
      this.#entries.set(path, { stamp, hash });
      all.update(`${hash} ${path}\0`);
    }
    this.digest = all.digest("hex");
  }

  hashOf(path: string): string | undefined {
    return this.#entries.get(path)?.hash;
  }

  differences(other: Fingerprint): string[] {
    const paths = new Set([...this.#entries.keys(), ...other.#entries.keys()]);
    return [...paths].filter((path) => this.#entries.get(path)?.hash !== other.#entries.get(path)?.hash);
  }
}

export function hashOfState({ mode, content }: FileState): string {
  return `${gitModes[mode]} ${sha256(content)}`;
}

function hashOf(path: string, stat: Stats): string {
  if (stat.isSymbolicLink()) return hashOfState({ mode: "symlink", content: readlinkSync(path, "buffer") });
  return `${gitModes[stat.mode & 0o100 ? "executable" : "file"]} ${sha256OfFile(path)}`;
}
