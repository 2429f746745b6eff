import { randomUUID } from "node:crypto";
import {
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { ifPresent } from "../../support/errors.ts";
import { isRunning, ownerName } from "../../support/owner.ts";
import { realPath, stateFolder } from "../../support/places.ts";
import { removeFolder } from "../../support/scratch.ts";
import { mebibyte } from "../../support/units.ts";

/** A folder on the shelf, which stays there until it is released. */
export interface Slot {
  readonly path: string;
  release(): void;
}

const draftName = /^draft-(\d+-\d+)-/;
const abandonedAfterMs = 60_000;

/**
 * Keeps checkouts at paths that stay the same, so that what is cached by path is found again. A checkout is never
 * changed: it comes and goes by one rename. Each run that uses it has a file in its `users` folder, and it is evicted
 * by removing that folder, which the system does only while it is empty. So nobody needs a lock.
 */
export class Shelf {
  readonly #folder = join(realPath(stateFolder()), "checkouts");
  readonly #most: { readonly bytes: number; readonly slots: number };

  constructor(most = { bytes: 4096 * mebibyte, slots: 32 }) {
    this.#most = most;
  }

  /** A private folder, which goes when it is released. */
  draft(): Slot {
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    const path = mkdtempSync(join(this.#folder, `draft-${ownerName()}-`));
    return { path, release: () => void removeFolder(path) };
  }

  take(key: string): Slot | undefined {
    return ifPresent(() => this.#slot(key, enter(join(this.#folder, key))));
  }

  /** Moves the draft onto the shelf. `undefined` where the place is taken. */
  put(draft: Slot, key: string, bytes: number): Slot | undefined {
    writeFileSync(join(draft.path, "bytes"), String(bytes));
    mkdirSync(join(draft.path, "users"));
    const user = enter(draft.path);
    return succeeds(() => renameSync(draft.path, join(this.#folder, key))) ? this.#slot(key, user) : undefined;
  }

  /** Does nothing while a run uses it. */
  evict(key: string): void {
    const [path, users] = [join(this.#folder, key), join(this.#folder, key, "users")];
    const names = ifPresent(() => readdirSync(users));
    for (const name of names ?? [])
      if (!isRunning(name.replace(/\..*/, ""))) rmSync(join(users, name), { force: true });
    // With no `users`, somebody is evicting it now, or was killed at that.
    const isOurs = names ? succeeds(() => rmdirSync(users)) : Date.now() - changedAt(path) > abandonedAfterMs;
    if (!isOurs) return;
    const bin = this.draft();
    ifPresent(() => renameSync(path, join(bin.path, key)));
    bin.release();
  }

  #slot(key: string, user: string): Slot {
    const path = join(this.#folder, key);
    return {
      path,
      release: () => {
        rmSync(join(path, "users", user), { force: true });
        // A shelf that cannot be tidied must not cost the run its verdict.
        succeeds(() => this.#tidy());
      },
    };
  }

  /** Removes what killed runs left, and the least recently used of what is over the bounds. */
  #tidy(): void {
    const slots = readdirSync(this.#folder).flatMap((key) => {
      const [path, owner] = [join(this.#folder, key), draftName.exec(key)?.[1]];
      if (owner && !isRunning(owner)) removeFolder(path);
      if (owner) return [];
      const bytes = Number(ifPresent(() => readFileSync(join(path, "bytes"), "utf8")) ?? 0);
      return [{ key, bytes, usedAt: changedAt(join(path, "users")) }];
    });
    let total = 0;
    for (const [place, { key, bytes, usedAt }] of slots.sort((a, b) => b.usedAt - a.usedAt).entries()) {
      total += bytes;
      if (total > this.#most.bytes || place >= this.#most.slots || usedAt === 0) this.evict(key);
    }
  }
}

function enter(slot: string): string {
  const user = `${ownerName()}.${randomUUID()}`;
  writeFileSync(join(slot, "users", user), "");
  return user;
}

function changedAt(path: string): number {
  return ifPresent(() => lstatSync(path))?.mtimeMs ?? 0;
}

function succeeds(act: () => void): boolean {
  try {
    act();
    return true;
  } catch {
    return false;
  }
}
