import { chmodSync, lchownSync, linkSync, lstatSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { mountsOf } from "./extra-mounts.ts";
import { nobody } from "./identity.ts";
import { planLayer, writeLayer } from "./layer.ts";
import type { Job } from "./sandbox.ts";

/** Lays out a job's own disk, before its overlay is mounted. */
export function fillStage(disk: string, job: Job): void {
  for (const name of ["upper", "work", "merged", "tmp", "var", "shm", "empty", "proc"]) mkdirSync(join(disk, name));
  for (const name of ["tmp", "var", "shm"]) chmodSync(join(disk, name), 0o1777);
  writeFileSync(join(disk, "blank"), "");
  // By a symlink, the project's path may hold the commas and colons that mount options cannot.
  symlinkSync(job.root, join(disk, "lower"));
  for (const [index, { source, mode }] of mountsOf(job).entries()) {
    if (mode !== "throwaway") continue;
    for (const name of ["upper", "work", "merged"]) mkdirSync(join(disk, `${index}`, name), { recursive: true });
    symlinkSync(source, join(disk, `${index}`, "lower"));
  }
  const plan = planLayer(job);
  writeLayer(join(disk, "upper"), plan);
  for (const path of plan.removals) {
    const whiteout = join(disk, "upper", path);
    mkdirSync(dirname(whiteout), { recursive: true });
    linkSync(join(disk, "whiteout"), whiteout);
  }
}

/** Gives these folders, parents first, to the user that root's jobs run as. Only the layer's copies change hands. */
export function handOver(disk: string, folders: readonly string[]): void {
  const real = new Set(["."]);
  lchownSync(join(disk, "upper"), nobody, nobody);
  for (const folder of folders.filter((path) => path !== ".")) {
    if (!real.has(dirname(folder))) continue;
    const path = join(disk, "upper", folder);
    const found = lstatSync(path, { throwIfNoEntry: false });
    if (found && !found.isDirectory()) continue;
    if (!found) mkdirSync(path);
    lchownSync(path, nobody, nobody);
    real.add(folder);
  }
}
