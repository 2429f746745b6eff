import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { unique } from "../../support/collections.ts";
import { ifPresent } from "../../support/errors.ts";
import { foldersAbove, isWithin, realPath } from "../../support/places.ts";
import { copyFolder, copyProject } from "../copy.ts";
import { mountsOf } from "../extra-mounts.ts";
import { homeInside, type Job, type Mount } from "../sandbox.ts";
import { coversIn, readableView, systemView } from "../view.ts";
import type { RootImage } from "./image.ts";
import { isAltered, weigh } from "./installed.ts";

/** Where a container is shown its job's stage, read-only. */
export const stageInside = "/.patchwarden";

/** A tmpfs. It is filled from the folder of the stage that has its index for a name. */
interface Disk {
  readonly path: string;
  readonly bytes: number;
}

export interface Layout {
  /** None is `throwaway`: those are copied to disks. */
  readonly binds: readonly Mount[];
  readonly disks: readonly Disk[];
}

/**
 * Copies to `stage` all that the job may write to, since a container with no privilege cannot mount an overlay.
 * The project's own folder is never shown, so what the layer takes away is not in the container at all.
 */
export function layOut(job: Job, stage: string, image: RootImage, heavyIn: (folder: string) => string[]): Layout {
  const mounts = withPackagesLent(job, heavyIn);
  const system = image.showsHost ? systemView().filter(({ kind }) => kind === "show") : [];
  const sights = [...system, ...readableView(job, image.showsHost)];
  const [bound, copied] = [mounts.filter((one) => !isCopied(one)), mounts.filter(isCopied)];
  const links = sights.filter(({ kind }) => kind === "link");
  mkdirSync(join(stage, "empty"));
  writeFileSync(join(stage, "blank"), "");
  const covers = [...sights, ...bound.flatMap((mount) => coversIn(mount, job))].filter(({ kind }) => kind === "cover");
  const shown = sights
    .filter(({ kind }) => kind === "show")
    .map(({ source, path }) => readOnly(realPath(source), path));
  const binds = lastAtEachPath([
    ...[...shown, ...bound].flatMap(withInnerMounts),
    ...covers.map(({ source, path }) => readOnly(join(stage, source), path)),
  ]).filter(({ path }) => path !== job.root && !copied.some((mount) => mount.path === path));

  // The engine makes the folders above a mount point as root, so each that a job may write in must be a disk too.
  const areas = unique([job.root, homeInside, ...copied.map(({ path }) => path)]);
  const points = [...areas, ...binds.map(({ path }) => path)];
  const areaOf = (path: string): string | undefined => [path, ...foldersAbove(path)].find((at) => points.includes(at));
  const between = points.flatMap(foldersAbove).filter((folder) => areas.includes(areaOf(folder) ?? ""));
  const paths = unique([
    ...areas,
    ...between,
    "/tmp",
    "/var/tmp",
    ...image.volumes,
    ...links.map(({ path }) => dirname(path)),
  ]);
  const staged = (path: string): string => join(stage, `${paths.indexOf(path)}`);

  copyProject({ ...job, mounts }, staged(job.root));
  for (const mount of copied) {
    const left = new Set([...points, ...coversIn(mount, job).map(({ path }) => path)]);
    copyFolder(mount.source, staged(mount.path), (path) => path === "" || !left.has(join(mount.path, path)));
  }
  for (const path of unique([...points, ...between]).sort((a, b) => b.length - a.length)) {
    const area = areaOf(dirname(path));
    if (!area || !areas.includes(area)) continue;
    const copy = join(staged(area), relative(area, path));
    if (points.includes(path)) rmSync(copy, { recursive: true, force: true });
    else if (existsSync(copy)) renameSync(copy, staged(path));
  }
  for (const path of paths) mkdirSync(staged(path), { recursive: true });
  for (const { source, path } of links) symlinkSync(source, join(staged(dirname(path)), relative(dirname(path), path)));
  return {
    binds: [...binds, readOnly(stage, stageInside)],
    disks: paths.map((path) => ({ path, bytes: weigh(staged(path)) })),
  };
}

function withPackagesLent(job: Job, heavyIn: (folder: string) => string[]): Mount[] {
  const mounts = mountsOf(job);
  const lentFrom = ({ source, path }: Omit<Mount, "mode">): Mount[] =>
    heavyIn(source)
      .map((below) => readOnly(join(source, below), join(path, below)))
      .filter((lent) => !isAltered(lent.source, lent.path, job))
      .filter((lent) => !mounts.some((other) => other.path.length > path.length && isWithin(lent.path, other.path)));
  return [...mounts, ...[{ source: job.root, path: job.root }, ...mounts.filter(isCopied)].flatMap(lentFrom)];
}

/** An engine makes only the top of a mount read-only, so each file system that is mounted below it is named too. */
function withInnerMounts(mount: Mount): Mount[] {
  const lines = ifPresent(() => readFileSync("/proc/self/mounts", "utf8"))?.split("\n") ?? [];
  const inner = lines
    .map((line) => line.split(" ")[1] ?? "")
    .map((point) => point.replace(/\\(\d{3})/g, (_, octal: string) => String.fromCharCode(Number.parseInt(octal, 8))))
    .filter((point) => point !== mount.source && isWithin(point, mount.source));
  return [
    mount,
    ...inner.map((source) => ({ ...mount, source, path: join(mount.path, relative(mount.source, source)) })),
  ];
}

function lastAtEachPath(binds: readonly Mount[]): Mount[] {
  return [...new Map(binds.map((bind) => [bind.path, bind])).values()];
}

function isCopied({ mode }: Mount): boolean {
  return mode === "throwaway";
}

function readOnly(source: string, path: string): Mount {
  return { source, path, mode: "read-only" };
}
