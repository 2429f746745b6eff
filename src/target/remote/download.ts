import { mkdirSync, readFileSync, readlinkSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { devNull } from "node:os";
import { dirname, join, resolve } from "node:path";
import { unique } from "../../support/collections.ts";
import { ifPresent, messageOf, SetupError } from "../../support/errors.ts";
import { isWithin } from "../../support/places.ts";
import { Git } from "../git.ts";
import { releaseSetting } from "../origin.ts";
import { isWholeId, latestRelease, type Revision, spell, type Wanted } from "./revisions.ts";
import type { Transfer } from "./transfer.ts";

/** Most branches left their base within this many commits. */
const usualDepth = 64;
/** What even an empty file takes of a disk. */
const blockBytes = 4096;
const needsAllHistory = /unadvertised|not our ref|support shallow|find remote ref/;

/** Makes the transfer's folder a checkout of the wanted commit. Gives the bytes that it takes. */
export async function download(transfer: Transfer, wanted: Wanted): Promise<number> {
  const { folder } = transfer;
  const format = wanted.head.id.length === 64 ? "sha256" : "sha1";
  await transfer.run(["init", "--quiet", "--template=", `--object-format=${format}`]);
  // This file outranks the repository's attributes, here and for every later command. LFS is such a filter.
  mkdirSync(join(folder, ".git", "info"), { recursive: true });
  writeFileSync(join(folder, ".git", "info", "attributes"), "* -filter -ident -working-tree-encoding\n");

  await fetchEnough(transfer, wanted);
  const { commit } = commitsIn(folder, wanted, transfer.url);
  const release = await latestRelease(transfer);
  if (release) await transfer.run(["config", releaseSetting, release]);
  // A small pack can name one folder a million times, so the files are measured before any is written.
  const listing = await transfer.run(["ls-tree", "-r", "-t", "-l", "-z", commit]);
  const entries = [...listing.matchAll(/(\d+) \w+ \w+ +(\S+)\t([^\0]*)\0/g)];
  const bytes = transfer.requireRoom(
    entries.reduce((sum, [, , size]) => sum + Math.max(Number(size) || 0, blockBytes), 0),
  );
  await transfer.run(["checkout", "--quiet", "--detach", commit, "--"]);

  // We show a sandbox what a project's links lead to, such as a linked package. A stranger must not choose that.
  const links = entries.flatMap(([, mode, , path = ""]) => (mode === "120000" ? [path] : []));
  const outward = links.filter((path) => leadsOutside(join(folder, path), folder));
  if (outward.length > 0) await transfer.run(["update-index", "--skip-worktree", "-z", "--stdin"], outward.join("\0"));
  for (const path of outward) rmSync(join(folder, path));
  return bytes;
}

export function commitsIn(folder: string, { head, base }: Wanted, url: string): { commit: string; base: string } {
  const find = (revision: Revision): string => {
    const commit = new Git(folder).commitOf(spell(revision));
    if (commit) return commit;
    throw new SetupError("usage_error", `${url} has no commit ${spell(revision)}. Check it, and that it was pushed.`);
  };
  const commit = find(head);
  return { commit, base: base ? find(base) : commit };
}

/** One commit where that will do, then some history, then all of it. */
async function fetchEnough(transfer: Transfer, wanted: Wanted): Promise<void> {
  const revisions = [wanted.head, wanted.base ?? []].flat();
  const ids = unique(revisions.map(({ id }) => id));
  const fetch = (flags: readonly string[], specs: readonly string[]): Promise<string> =>
    transfer.run(["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", ...flags, "--", transfer.url, ...specs]);
  const deepest = (): string[] => (cutOffIn(transfer.folder).size > 0 ? ["--unshallow"] : []);
  if (ids.every(isWholeId)) {
    const specs = ids.map((id) => `${id}:refs/pinned/${id}`);
    try {
      await fetch([`--depth=${wanted.base ? usualDepth : 1}`], specs);
      if (!hasEnoughHistory(transfer.folder, wanted)) await fetch(deepest(), specs);
      return;
    } catch (error) {
      if (!needsAllHistory.test(messageOf(error))) throw error;
    }
  }
  const named = unique(revisions.flatMap(({ ref }) => ref ?? [])).map((ref, at) => `+${ref}:refs/pinned/${at}`);
  await fetch(deepest(), ["+refs/heads/*:refs/remotes/origin/*", "+refs/tags/*:refs/tags/*", ...named]);
}

/** Where history is cut off above the merge base that git finds, a nearer one may lie beyond the cut. */
function hasEnoughHistory(folder: string, { head, base }: Wanted): boolean {
  if (!base) return true;
  const [git, tips] = [new Git(folder), [spell(head), spell(base)]];
  const fork = git.ask(["merge-base", ...tips]);
  const since = fork === undefined ? undefined : git.ask(["rev-list", ...tips, `^${fork}`, "--"]);
  const cutOff = cutOffIn(folder);
  return since !== undefined && !since.split("\n").some((commit) => cutOff.has(commit));
}

function cutOffIn(folder: string): Set<string> {
  return new Set(ifPresent(() => readFileSync(join(folder, ".git", "shallow"), "utf8"))?.match(/\w+/g));
}

function leadsOutside(link: string, folder: string): boolean {
  const text = ifPresent(() => readlinkSync(link));
  if (text === undefined || text === devNull) return false;
  const ends = [resolve(dirname(link), text), ifPresent(() => realpathSync.native(link)) ?? link];
  return ends.some((end) => !isWithin(end, folder) || isWithin(end, join(folder, ".git")));
}
