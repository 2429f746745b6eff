import { execFile } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../../support/digest.ts";
import { cacheFolder, realPath } from "../../support/places.ts";
import { removeFolder } from "../../support/scratch.ts";
import { Shelf, type Shelved, type Slot } from "../../support/shelf.ts";
import { gibibyte, kibibyte } from "../../support/units.ts";
import { version } from "../../support/version.ts";
import type { Entry } from "./installer.ts";

export const mostCacheBytes: number = 10 * gibibyte;

export function environmentsFolder(): string {
  return realPath(join(cacheFolder(), "environments"));
}

type Fill<Facts> = (folder: string, work: string) => Promise<Facts>;

/** The installed packages that one run uses. */
export class Cache {
  readonly #shelf: Shelf;
  readonly #used: Slot[] = [];

  constructor(top = environmentsFolder(), mostBytes = mostCacheBytes) {
    this.#shelf = new Shelf(top, { bytes: mostBytes });
  }

  /** `fill` is given the folder to fill, and one that is thrown away. */
  async obtain<Facts>(kind: string, key: unknown, fill: Fill<Facts>): Promise<Entry<Facts>> {
    const digest = sha256(JSON.stringify([version, process.platform, process.arch, kind, key]));
    const name = `${kind}-${digest.slice(0, 32)}`;
    const found = this.#shelf.take<Facts>(name);
    const entry = found ?? (await this.#make(name, fill));
    this.#used.push(entry);
    return { folder: join(entry.path, "env"), facts: entry.facts, digest, reused: found !== undefined };
  }

  /** Lets later runs clear away what this one used. */
  release(): void {
    for (const slot of this.#used.splice(0)) slot.release();
  }

  async #make<Facts>(name: string, fill: Fill<Facts>): Promise<Shelved<Facts>> {
    const draft = this.#shelf.draft();
    try {
      const [folder, work] = [join(draft.path, "env"), join(draft.path, "work")];
      for (const part of [folder, work]) mkdirSync(part);
      const facts = await fill(folder, work);
      removeFolder(work);
      return this.#shelf.put(draft, name, { facts, bytes: await bytesIn(folder) });
    } catch (error) {
      draft.release();
      throw error;
    }
  }
}

/** `du` fails where a file goes away under it, but still gives the sum. */
export function bytesIn(folder: string): Promise<number> {
  return new Promise((resolve) =>
    execFile("/usr/bin/du", ["-sk", folder], (_, stdout) => resolve((Number.parseInt(stdout, 10) || 0) * kibibyte)),
  );
}
