import { mkdirSync } from "node:fs";
import { join, relative } from "node:path";
import { text } from "node:stream/consumers";
import { total } from "../../support/collections.ts";
import { isWithin } from "../../support/places.ts";
import { mountsOf } from "../extra-mounts.ts";
import { fileLimit } from "../launch.ts";
import { containerFailure } from "../remedies.ts";
import type { Job, Workspace } from "../sandbox.ts";
import type { Container } from "./container.ts";
import { startClient } from "./engine.ts";
import { toolPath, words } from "./launch.ts";
import type { Layout } from "./layout.ts";

/** A header, a long name and padding. */
const entryBytes = 3072;

/** Fetches what the job wants harvested, and gives the call that hands it over. `undefined` where it is too large. */
export async function fetchHarvest(
  container: Container,
  job: Job,
  layout: Layout,
  folder: string,
): Promise<(() => void) | undefined> {
  const { harvest, harvestMount } = job;
  const takers = new Map<string, (workspace: Workspace) => void>(harvest ? [[job.root, harvest]] : []);
  for (const { path, mode } of mountsOf(job))
    if (harvestMount && mode === "throwaway") takers.set(path, (workspace) => harvestMount(path, workspace));
  const handovers: (() => void)[] = [];
  for (const [top, take] of takers) {
    const copy = join(folder, `${handovers.length}`);
    mkdirSync(copy);
    if (!(await fetchCopy(container, job, layout, top, copy))) return undefined;
    handovers.push(() => take({ merged: copy, written: copy }));
  }
  return () => {
    for (const handOver of handovers) handOver();
  };
}

/**
 * Kills the job's processes and then copies `top` to `folder`, so the archive is the work of the image's own `tar`
 * over a tree that stands still. False where it is larger than the disk could hold, as sparse files make it.
 */
async function fetchCopy(
  container: Container,
  job: Job,
  layout: Layout,
  top: string,
  folder: string,
): Promise<boolean> {
  const left = [...layout.binds, ...mountsOf(job)]
    .filter(({ path }) => path !== top && isWithin(path, top))
    .map(({ path }) => `--exclude=./${relative(top, path).replace(/[*?[\\]/g, "\\$&")}/*`);
  const disks = layout.disks.map(({ path }) => path).filter((path) => isWithin(path, top));
  // GNU tar keeps fractions of a second only in this format, and build caches go by them.
  const script = `PATH=${toolPath}; kill -9 -1 2>/dev/null
    find ${words(disks)} -xdev \\( -type d ! -perm -500 -o -type f ! -perm -400 \\) -exec chmod u+rX {} \\; 2>/dev/null
    cd ${words([top])} && TAR_OPTIONS=--format=posix exec tar -cf - ${words(left)} .`;
  const packer = container.start(["-c", script]);
  const unpacker = startClient("tar", ["-xf", "-", "--no-same-owner", "--no-same-permissions", "-C", folder]);
  const { diskBytes } = job.limits;
  let room = 2 * total(layout.disks.map(({ bytes }) => bytes)) + diskBytes + fileLimit(diskBytes) * entryBytes;
  const stop = (): void => {
    for (const { child } of [packer, unpacker]) child.kill("SIGKILL");
    packer.child.stdout.destroy();
  };
  const patience = setTimeout(stop, 300_000);
  packer.child.stdin.end();
  packer.child.stdout.pipe(unpacker.child.stdin);
  packer.child.stdout.on("data", (chunk: Buffer) => {
    room -= chunk.length;
    if (room < 0) stop();
  });
  // `tar` may leave before the archive's padding has come.
  void unpacker.exitCode.then(() => packer.child.stdout.unpipe().resume());
  const complaints = await Promise.all([packer, unpacker].map(({ child }) => text(child.stderr)));
  const codes = await Promise.all([packer.exitCode, unpacker.exitCode]);
  clearTimeout(patience);
  if (room < 0) return false;
  if (codes.some((code) => code !== 0)) throw containerFailure(complaints.join(""), "The copy out of the container");
  return true;
}
