import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../../support/digest.ts";
import { SetupError } from "../../support/errors.ts";
import { stateFolder } from "../../support/places.ts";
import { Shelf, type Slot } from "../../support/shelf.ts";
import { gibibyte } from "../../support/units.ts";
import { Git } from "../git.ts";
import type { Origin } from "../origin.ts";
import { accessTo, type RemoteRestriction } from "./access.ts";
import { type Address, nameOf } from "./address.ts";
import { commitsIn, download } from "./download.ts";
import { lookUp, spell } from "./revisions.ts";
import { type DownloadLimits, defaultDownloadLimits, Transfer } from "./transfer.ts";

const keptCheckouts = { bytes: 4 * gibibyte, entries: 32 };

export interface FetchRequest extends DownloadLimits {
  /** A revision that the checkout must have too, with the history that joins it to the commit. */
  readonly base: string | undefined;
  /** False for a mere look, which needs no allow-list entry and so has no share in the kept checkouts. */
  readonly runsCode: boolean;
  readonly restriction: RemoteRestriction | undefined;
  readonly signal: AbortSignal | undefined;
}

export interface Fetched {
  readonly folder: string;
  readonly origin: Origin;
  /** Call it once the folder is no longer needed. */
  release(): void;
}

/** Gives a checkout of the commit that the address names now. */
export async function fetchRepository(given: Address, request: FetchRequest): Promise<Fetched> {
  const access = await accessTo(given, request.restriction, request.runsCode);
  const { url, ref } = access.address;
  const shelf = new Shelf(join(stateFolder(), "checkouts"), keptCheckouts);
  const draft = shelf.draft();
  const folderIn = ({ path }: Slot): string => join(path, "tree", nameOf(access.address));
  let slot: Slot | undefined;
  try {
    mkdirSync(folderIn(draft), { recursive: true });
    const transfer = new Transfer(access, folderIn(draft), limitsOf(request), request.signal);
    if (access.stranger?.resolved) await requirePinnedLookUps(transfer);
    const wanted = await lookUp(transfer, ref, request.base);
    const revisions = [url, spell(wanted.head), wanted.base && spell(wanted.base)];
    const key = `checkout-${sha256(JSON.stringify(revisions)).slice(0, 32)}`;
    slot = request.runsCode ? shelf.take(key) : undefined;
    if (!slot || !isUntouched(folderIn(slot))) {
      const replaces = slot !== undefined;
      slot?.release();
      const bytes = await download(transfer, wanted);
      slot = request.runsCode ? shelf.put(draft, key, { bytes, facts: null }, { replaces }) : draft;
    }
    const folder = folderIn(slot);
    return { folder, origin: { url, ref, ...commitsIn(folder, wanted, url) }, release: slot.release };
  } catch (error) {
    slot?.release();
    throw error;
  } finally {
    if (slot?.path !== draft.path) draft.release();
  }
}

function limitsOf({ restriction, ...asked }: FetchRequest): DownloadLimits {
  const limit = (name: keyof DownloadLimits): number =>
    restriction ? Math.min(asked[name], restriction[name] ?? defaultDownloadLimits[name]) : asked[name];
  return { maxDownloadBytes: limit("maxDownloadBytes"), downloadTimeout: limit("downloadTimeout") };
}

/** Somebody may have followed a path in a log, and edited or built there. */
function isUntouched(folder: string): boolean {
  const git = new Git(folder, ["--git-dir", join(folder, ".git"), "--work-tree", folder]);
  return git.ask(["status", "--porcelain", "--ignored", "--untracked-files=normal"]) === "";
}

/** An older git would pass over the setting that holds it to the addresses that we checked. */
async function requirePinnedLookUps(transfer: Transfer): Promise<void> {
  const [, major, minor] = /(\d+)\.(\d+)/.exec(await transfer.run(["version"])) ?? [];
  if (Number(major) > 2 || Number(minor) >= 37) return;
  throw new SetupError(
    "repository_not_allowed",
    `To inspect what is not on its allow-list, this server needs git 2.37 or later. Ask the operator to upgrade it, or to allow ${transfer.url}.`,
  );
}
