import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { sha256 } from "../../support/digest.ts";
import { isRunning, ownerName } from "../../support/owner.ts";
import { realPath, stateFolder } from "../../support/places.ts";
import { removeFolder } from "../../support/scratch.ts";
import { version } from "../../support/version.ts";
import type { Workshop } from "../workshop.ts";
import { cloneTree } from "./tree.ts";

/** The digest of each file that a build was made from. */
export type Manifest = Readonly<Record<string, string>>;

const mostShelved = 16;
const longestShelvedMs = 14 * 24 * 60 * 60_000;

function shelf(): string {
  const folder = join(stateFolder(), "builds");
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return realPath(folder);
}

/** A folder for this process alone. It lies beside the shelved builds, so that it can link to their files. */
export function workFolder(workshop: Workshop): string {
  const folder = draftFolder();
  workshop.onClose(() => removeFolder(folder));
  return folder;
}

function draftFolder(): string {
  return mkdtempSync(join(shelf(), `work-${ownerName()}-`));
}

function placeOf(key: unknown): string {
  return join(shelf(), sha256(JSON.stringify([version, key])));
}

/** Clones the build that an earlier command left under this key. Any fault only means a slower build. */
export function takeFromShelf(
  key: unknown,
  into: string,
  suits: (manifest: Manifest) => boolean,
): Manifest | undefined {
  const place = placeOf(key);
  try {
    const { ino } = statSync(place);
    const manifest: Manifest = JSON.parse(readFileSync(join(place, "manifest.json"), "utf8"));
    if (!suits(manifest)) return undefined;
    cloneTree(join(place, "tree"), into);
    utimesSync(place, new Date(), new Date());
    // Another command may have shelved its own meanwhile.
    return statSync(place).ino === ino ? manifest : undefined;
  } catch {
    return undefined;
  }
}

export function shelve(key: unknown, tree: string, manifest: Manifest): void {
  const [draft, old] = [draftFolder(), draftFolder()];
  try {
    cloneTree(tree, join(draft, "tree"));
    writeFileSync(join(draft, "manifest.json"), JSON.stringify(manifest));
    if (statSync(placeOf(key), { throwIfNoEntry: false })) renameSync(placeOf(key), old);
    renameSync(draft, placeOf(key));
    sweep();
  } catch {
    removeFolder(draft);
  } finally {
    removeFolder(old);
  }
}

function sweep(): void {
  const entries = readdirSync(shelf()).map((name) => ({
    path: join(shelf(), name),
    owner: /^work-(\d+-\d+)-/.exec(name)?.[1],
    ageMs: Date.now() - statSync(join(shelf(), name)).mtimeMs,
  }));
  const shelved = entries.filter(({ owner }) => !owner).sort((a, b) => a.ageMs - b.ageMs);
  const abandoned = entries.filter(({ owner }) => owner && !isRunning(owner));
  const stale = shelved.filter(({ ageMs }, at) => at >= mostShelved || ageMs > longestShelvedMs);
  for (const { path } of [...abandoned, ...stale]) removeFolder(path);
}
