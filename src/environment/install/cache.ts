import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import * as fs from "node:fs";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import { sha256 } from "../../support/digest.ts";
import { ifPresent } from "../../support/errors.ts";
import { isRunning, ownerName } from "../../support/owner.ts";
import { realPath } from "../../support/places.ts";
import { removeFolder } from "../../support/scratch.ts";
import { mebibyte } from "../../support/units.ts";
import { version } from "../../support/version.ts";
import type { Entry } from "./installer.ts";

export const mostCacheBytes = 10 * 1024 * mebibyte;

/** Unlike the state folder, parts of it are shown to sandboxes. */
export function environmentsFolder(): string {
  return realPath(join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "patchwarden", "environments"));
}

/**
 * Each maker works in a home of its own, where the entry then stays, since a virtualenv cannot be moved. One symlink
 * publishes it, so there is no lock to go stale and nothing half made is ever found. A home is named for its maker,
 * and holds a lease for each process that uses it.
 */
export class Cache {
  readonly #top: string;
  readonly #mostBytes: number;
  readonly #leases = new Set<string>();
  readonly #holder = `${ownerName()}.${randomBytes(4).toString("hex")}`;

  constructor(top = environmentsFolder(), mostBytes = mostCacheBytes) {
    this.#top = top;
    this.#mostBytes = mostBytes;
  }

  /** `fill` is given the folder to fill, and one that is thrown away. */
  async obtain<Facts>(
    kind: string,
    key: unknown,
    fill: (folder: string, work: string) => Promise<Facts>,
  ): Promise<Entry<Facts>> {
    const digest = sha256(JSON.stringify([version, process.platform, process.arch, kind, key]));
    const link = join(this.#top, `${kind}-${digest.slice(0, 32)}`);
    const found = this.#open<Facts>(link);
    if (found) return { ...found, digest, reused: true };

    // Packages' scripts write in it, so no other user may reach it.
    fs.mkdirSync(this.#top, { recursive: true, mode: 0o700 });
    this.#sweep();
    const home = fs.mkdtempSync(join(this.#top, `${ownerName()}.`));
    try {
      const [folder, work] = [join(home, "env"), join(home, "work")];
      for (const part of [folder, work, join(home, "leases")]) fs.mkdirSync(part);
      this.#lease(home);
      const facts = await fill(folder, work);
      removeFolder(work);
      fs.writeFileSync(join(home, "entry.json"), JSON.stringify({ facts, bytes: await bytesIn(folder) }));
      const winner = this.#publish<Facts>(home, link);
      if (winner) removeFolder(home);
      this.#sweep();
      return { ...(winner ?? { folder, facts }), digest, reused: false };
    } catch (error) {
      removeFolder(home);
      throw error;
    }
  }

  /** Lets later runs clear away what this one used. */
  release(): void {
    for (const lease of this.#leases) fs.rmSync(lease, { force: true });
    this.#leases.clear();
  }

  /** Gives the entry of a maker that was quicker. */
  #publish<Facts>(home: string, link: string): { folder: string; facts: Facts } | undefined {
    try {
      fs.symlinkSync(basename(home), link);
    } catch {
      const winner = this.#open<Facts>(link);
      if (winner) return winner;
      fs.symlinkSync(basename(home), join(home, "link"));
      fs.renameSync(join(home, "link"), link);
    }
    return undefined;
  }

  #open<Facts>(link: string): { folder: string; facts: Facts } | undefined {
    return ifPresent(() => {
      const home = fs.realpathSync(link);
      this.#lease(home);
      const record = recordIn<Facts>(home);
      return record && { folder: fs.realpathSync(join(home, "env")), facts: record.facts };
    });
  }

  #lease(home: string): void {
    const lease = join(home, "leases", this.#holder);
    fs.writeFileSync(lease, "");
    this.#leases.add(lease);
  }

  /** Clears away what dead makers left, and the entries longest unused until the rest fit. */
  #sweep(): void {
    const listed = fs.readdirSync(this.#top, { withFileTypes: true });
    const links = listed.filter((entry) => entry.isSymbolicLink()).map(({ name }) => join(this.#top, name));
    const published = new Set(links.map(realPath));
    const homes = listed.filter((entry) => entry.isDirectory()).map(({ name }) => join(this.#top, name));
    const usedAt = new Map(homes.map((home) => [home, lastUseOf(home)]));
    let total = 0;
    for (const home of homes.sort((a, b) => (usedAt.get(b) ?? 0) - (usedAt.get(a) ?? 0))) {
      const record = recordIn(home);
      total += record?.bytes ?? 0;
      const isWanted = record && published.has(home) ? total <= this.#mostBytes : isAlive(basename(home));
      if (!isWanted) evict(home);
    }
    for (const link of links) if (!fs.existsSync(link)) fs.rmSync(link, { force: true });
  }
}

function holdersOf(home: string): string[] {
  return ifPresent(() => fs.readdirSync(join(home, "leases"))) ?? [];
}

function lastUseOf(home: string): number {
  if (holdersOf(home).some(isAlive)) return Number.MAX_SAFE_INTEGER;
  return ifPresent(() => fs.statSync(join(home, "leases")).mtimeMs) ?? 0;
}

/** Only an empty folder can be removed, and no lease can be written once it is gone: so one of the two wins. */
function evict(home: string): void {
  const leases = join(home, "leases");
  for (const holder of holdersOf(home)) if (!isAlive(holder)) fs.rmSync(join(leases, holder), { force: true });
  try {
    ifPresent(() => fs.rmdirSync(leases));
    removeFolder(home);
  } catch {
    // It is in use.
  }
}

function isAlive(name: string): boolean {
  return !/^\d+-\d+\./.test(name) || isRunning(name.slice(0, name.indexOf(".")));
}

function recordIn<Facts>(home: string): { facts: Facts; bytes: number } | undefined {
  try {
    return JSON.parse(fs.readFileSync(join(home, "entry.json"), "utf8"));
  } catch {
    return undefined;
  }
}

/** `du` fails where a file goes away under it, but still gives the sum. */
export function bytesIn(folder: string): Promise<number> {
  return new Promise((resolve) =>
    execFile("/usr/bin/du", ["-sk", folder], (_, stdout) => resolve((Number.parseInt(stdout, 10) || 0) * 1024)),
  );
}
