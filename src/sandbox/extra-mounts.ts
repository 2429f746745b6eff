import { spawnSync } from "node:child_process";
import { lstatSync } from "node:fs";
import { join, relative } from "node:path";
import { ifPresent, SetupError } from "../support/errors.ts";
import { foldersAbove, isRealFolder, isWithin, realPath } from "../support/places.ts";
import type { Job, Mount } from "./sandbox.ts";

/** A job's mounts, outermost first. One has no place where the layer makes a file of a folder above it. */
export function mountsOf({ root, layer, mounts = [] }: Pick<Job, "root" | "layer" | "mounts">): Mount[] {
  const hasPlace = ({ path }: Mount): boolean =>
    !isWithin(path, root) || !foldersAbove(relative(root, path)).some((folder) => layer.get(folder));
  return mounts
    .filter(hasPlace)
    .map((mount) => ({ ...mount, source: realPath(mount.source) }))
    .sort((a, b) => a.path.length - b.path.length);
}

export function checkMounts(job: Job): void {
  const mounts = mountsOf(job);
  for (const [index, { source, path }] of mounts.entries()) {
    const refuse = (why: string): never => {
      throw new SetupError("sandbox_unavailable", `${source} cannot be shown at ${path}: ${why}.`);
    };
    if (!isRealFolder(source)) refuse("it is not a folder");
    if (path === job.root) refuse("that is the project's own place");
    const outer = mounts.slice(0, index).findLast((other) => isWithin(path, other.path));
    if (!outer || (isWithin(job.root, outer.path) && isWithin(path, job.root))) continue;
    // An earlier job may have left a symlink there, and making the mount point would follow it.
    const below = relative(outer.path, path);
    const link = [below, ...foldersAbove(below)]
      .map((part) => join(outer.source, part))
      .find((part) => ifPresent(() => lstatSync(part))?.isSymbolicLink());
    if (link) refuse(`${link} is a symlink`);
  }
}

/** A set-uid program that a job left on the host would lend its owner's rights to whoever runs it. */
export function disarmWritten(job: Job): void {
  const written = mountsOf(job).filter(({ mode }) => mode === "writable");
  if (written.length === 0 || process.platform === "win32") return;
  const setId = ["-type", "f", "(", "-perm", "-4000", "-o", "-perm", "-2000", ")"];
  spawnSync("find", [...written.map(({ source }) => source), ...setId, "-exec", "chmod", "ug-s", "{}", "+"], {
    env: { PATH: `/usr/bin:/bin:${process.env.PATH}` },
    stdio: "ignore",
  });
}
