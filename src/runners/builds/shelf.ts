import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../../support/digest.ts";
import { stateFolder } from "../../support/places.ts";
import { Shelf, type Slot } from "../../support/shelf.ts";
import { version } from "../../support/version.ts";
import type { Workshop } from "../workshop.ts";
import { cloneTree } from "./tree.ts";

/** The digest of each file that a build was made from. */
export type Manifest = Readonly<Record<string, string>>;

const keptBuilds = { entries: 16, idleMs: 14 * 24 * 60 * 60_000 };

const shelf = (): Shelf => new Shelf(join(stateFolder(), "builds"), keptBuilds);
const nameOf = (key: unknown): string => `build-${sha256(JSON.stringify([version, key]))}`;

/** A folder for this process alone. It lies beside the shelved builds, so that it can link to their files. */
export function workFolder(workshop: Workshop): string {
  const { path, release } = shelf().draft();
  workshop.onClose(release);
  return path;
}

/** Clones the build that an earlier command left under this key. Any fault only means a slower build. */
export function takeFromShelf(
  key: unknown,
  into: string,
  suits: (manifest: Manifest) => boolean,
): Manifest | undefined {
  let slot: Slot | undefined;
  try {
    slot = shelf().take(nameOf(key));
    if (!slot) return undefined;
    const manifest: Manifest = JSON.parse(readFileSync(join(slot.path, "manifest.json"), "utf8"));
    if (!suits(manifest)) return undefined;
    cloneTree(join(slot.path, "tree"), into);
    return manifest;
  } catch {
    return undefined;
  } finally {
    slot?.release();
  }
}

export function shelve(key: unknown, tree: string, manifest: Manifest): void {
  let draft: Slot | undefined;
  try {
    draft = shelf().draft();
    cloneTree(tree, join(draft.path, "tree"));
    // It names every file of the project, which is too much for a label that each tidying reads.
    writeFileSync(join(draft.path, "manifest.json"), JSON.stringify(manifest));
    shelf().put(draft, nameOf(key), { facts: null }, { replaces: true });
  } catch {
    // The next command will not be as quick, and nothing else is lost.
  } finally {
    draft?.release();
  }
}
