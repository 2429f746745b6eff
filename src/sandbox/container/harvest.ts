import { relative } from "node:path";
import { text } from "node:stream/consumers";
import { isWithin } from "../../support/places.ts";
import { mountsOf } from "../extra-mounts.ts";
import { fileLimit } from "../launch.ts";
import { containerFailure } from "../remedies.ts";
import type { Job } from "../sandbox.ts";
import type { Container } from "./container.ts";
import { startClient } from "./engine.ts";
import { toolPath, words } from "./launch.ts";
import type { Layout } from "./layout.ts";
import { total } from "./reading.ts";

/** A header, a long name and padding. */
const entryBytes = 2048;

/**
 * Kills the job's processes and then copies its project to `folder`, so the archive is the work of the image's own `tar`
 * over a tree that stands still. False where it is larger than the disk could hold, as sparse files make it.
 */
export async function fetchProject(container: Container, job: Job, layout: Layout, folder: string): Promise<boolean> {
  const left = [...layout.binds, ...mountsOf(job)]
    .filter(({ path }) => isWithin(path, job.root))
    .map(({ path }) => `--exclude=./${relative(job.root, path).replace(/[*?[\\]/g, "\\$&")}/*`);
  const disks = layout.disks.map(({ path }) => path).filter((path) => isWithin(path, job.root));
  const script = `PATH=${toolPath}; kill -9 -1 2>/dev/null
    find ${words(disks)} -xdev \\( -type d ! -perm -500 -o -type f ! -perm -400 \\) -exec chmod u+rX {} \\; 2>/dev/null
    cd ${words([job.root])} && exec tar -cf - ${words(left)} .`;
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
