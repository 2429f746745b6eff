import * as fs from "node:fs";
import { basename, join } from "node:path";
import { ifPresent } from "./errors.ts";
import { abandonedIn, hasLivingOwner, ownedName } from "./owner.ts";
import { realPath } from "./places.ts";
import { removeFolder } from "./scratch.ts";

/** Past any of these, the entries longest unused go. One that is in use never does. */
export interface ShelfBounds {
  readonly bytes?: number;
  readonly entries?: number;
  readonly idleMs?: number;
}

/** A folder on the shelf, which stays where it is at least until it is released. */
export interface Slot {
  readonly path: string;
  release(): void;
}

export interface Shelved<Facts> extends Slot {
  /** What was put with it, by way of JSON. */
  readonly facts: Facts;
}

interface Label<Facts> {
  readonly facts: Facts;
  readonly bytes?: number;
}

/**
 * Folders that are kept by key for later runs, and that any number of processes share with no lock to go stale.
 * Each is filled where it then stays, since a virtualenv cannot be moved, and one symlink publishes it, so nothing half
 * made is ever found. It is named for its maker, and holds a lease for each user.
 */
export class Shelf {
  readonly #top: string;
  readonly #bounds: ShelfBounds;

  constructor(top: string, bounds: ShelfBounds) {
    this.#top = realPath(top);
    this.#bounds = bounds;
  }

  /** A private folder. Unless it is put on the shelf, it goes when it is released. */
  draft(): Slot {
    // Packages' scripts write in it, so no other user may reach it.
    fs.mkdirSync(this.#top, { recursive: true, mode: 0o700 });
    this.#tidy();
    const path = join(this.#top, ownedName());
    try {
      fs.mkdirSync(join(path, "leases"), { recursive: true, mode: 0o700 });
      return this.#lease(path);
    } catch (error) {
      removeFolder(path);
      throw error;
    }
  }

  take<Facts>(key: string): Shelved<Facts> | undefined {
    const slot = ifPresent(() => this.#lease(fs.realpathSync(join(this.#top, key))));
    const label = slot && labelOf<Facts>(slot.path);
    if (label) return { ...slot, facts: label.facts };
    slot?.release();
    return undefined;
  }

  /** Publishes a draft. Where another maker was quicker, the draft is released and that one's entry is given. */
  put<Facts>(draft: Slot, key: string, label: Label<Facts>, { replaces = false } = {}): Shelved<Facts> {
    const [link, home] = [join(this.#top, key), basename(draft.path)];
    fs.writeFileSync(join(draft.path, "entry.json"), JSON.stringify(label));
    try {
      fs.symlinkSync(home, link);
    } catch {
      const winner = replaces ? undefined : this.take<Facts>(key);
      if (winner) {
        draft.release();
        return winner;
      }
      fs.symlinkSync(home, join(draft.path, "link"));
      fs.renameSync(join(draft.path, "link"), link);
    }
    this.#tidy();
    return { ...draft, facts: label.facts };
  }

  #lease(path: string): Slot {
    const lease = join(path, "leases", ownedName());
    fs.writeFileSync(lease, "");
    return {
      path,
      release: () => {
        fs.rmSync(lease, { force: true });
        if (!labelOf(path)) evict(path);
        this.#tidy();
      },
    };
  }

  /** Clears away what dead makers left, what was replaced, and what is past the bounds. */
  #tidy(): void {
    const { bytes = Infinity, entries = Infinity, idleMs = Infinity } = this.#bounds;
    try {
      const listed = fs.readdirSync(this.#top, { withFileTypes: true });
      const links = listed.filter((entry) => entry.isSymbolicLink()).map(({ name }) => join(this.#top, name));
      const published = new Set(links.map(realPath));
      const homes = listed
        .filter((entry) => entry.isDirectory())
        .map(({ name }) => join(this.#top, name))
        .map((path) => ({ path, label: labelOf(path), usedAt: lastUseOf(path) }))
        .sort((a, b) => b.usedAt - a.usedAt);
      const total = { bytes: 0, entries: 0 };
      for (const { path, label, usedAt } of homes) {
        if (label && published.has(path)) {
          total.bytes += label.bytes ?? 0;
          total.entries += 1;
          if (total.bytes > bytes || total.entries > entries || Date.now() - usedAt > idleMs) evict(path);
        } else if (label || !hasLivingOwner(basename(path))) evict(path);
      }
      for (const link of links) if (!fs.existsSync(link)) fs.rmSync(link, { force: true });
    } catch {
      // A shelf that cannot be tidied must not cost the run its verdict.
    }
  }
}

function lastUseOf(home: string): number {
  const leases = join(home, "leases");
  if (ifPresent(() => fs.readdirSync(leases))?.some(hasLivingOwner)) return Number.MAX_SAFE_INTEGER;
  return ifPresent(() => fs.statSync(leases).mtimeMs) ?? 0;
}

/** Only an empty folder can be removed, and no lease can be written once it is gone: so one of the two wins. */
function evict(home: string): void {
  const leases = join(home, "leases");
  try {
    for (const lease of abandonedIn(leases)) fs.rmSync(lease, { force: true });
    ifPresent(() => fs.rmdirSync(leases));
    removeFolder(home);
  } catch {
    // It is in use.
  }
}

function labelOf<Facts>(home: string): Label<Facts> | undefined {
  try {
    return JSON.parse(fs.readFileSync(join(home, "entry.json"), "utf8"));
  } catch {
    return undefined;
  }
}
