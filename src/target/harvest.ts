import { lstatSync } from "node:fs";
import { join } from "node:path";
import { type FileChange, sameState } from "../patch/change.ts";
import type { Workspace } from "../sandbox/sandbox.ts";
import { unique } from "../support/collections.ts";
import { ifPresent } from "../support/errors.ts";
import { foldersAbove, isRealFolder } from "../support/places.ts";
import { readState } from "./disk.ts";
import type { Snapshot } from "./snapshot.ts";
import { surveyFolder } from "./survey.ts";
import type { Target } from "./target.ts";

export type Harvest = { readonly changes: FileChange[] } | { readonly oversized: string };

/** What a command changed in its workspace, less ignored files, caches and secrets. */
export function harvestChanges(workspace: Workspace, target: Target, base: Snapshot, mostBytes: number): Harvest {
  const { prefix } = target.repository;
  const merged = (path: string): string => join(workspace.merged, prefix, path);
  const survey = surveyFolder(workspace.written, target.trackedFolders);
  // A name that is not UTF-8 is listed, but cannot be opened by what it decodes to.
  const written = survey.files
    .filter((path) => path.startsWith(prefix) && ifPresent(() => lstatSync(join(workspace.written, path))))
    .map((path) => path.slice(prefix.length));
  const added = written.filter((path) => !base.paths.has(path));
  const ignored = target.ignoredAmong(added);
  const secrets = new Set(survey.secrets);
  const isNoise = (path: string): boolean =>
    ignored.has(path) || secrets.has(prefix + path) || target.isGenerated(path);

  // A folder that became a symlink must not be read through: it may point anywhere on the host.
  const folders = unique([...base.paths].flatMap((path) => foldersAbove(prefix + path)));
  const lost = new Set(folders.filter((path) => !isRealFolder(join(workspace.merged, path))));
  const isGone = (path: string): boolean =>
    foldersAbove(prefix + path).some((folder) => lost.has(folder)) ||
    (ifPresent(() => lstatSync(merged(path)))?.isDirectory() ?? true);

  const deleted = [...base.paths].filter(isGone).map((path) => ({ path, before: base.read(path), after: undefined }));
  const changes: FileChange[] = deleted.filter(({ before }) => before);
  let room = mostBytes;
  for (const path of written.filter((file) => base.paths.has(file) || !isNoise(file))) {
    const before = base.read(path);
    const allowed = room + (before?.content.length ?? 0);
    if (lstatSync(merged(path)).size > allowed) return { oversized: path };
    const after = readState(merged(path));
    room = Math.min(room, allowed - (after?.content.length ?? 0));
    if (!sameState(before, after)) changes.push({ path, before, after });
  }
  return { changes: changes.sort((a, b) => (a.path < b.path ? -1 : 1)) };
}
