import { isWithin } from "../support/places.ts";
import { mountsOf } from "./extra-mounts.ts";
import { homeInside, type Job } from "./sandbox.ts";
import { coversIn, readableView, type Sight, systemView } from "./view.ts";

/**
 * Where a job's tmpfs is mounted, inside its private namespace. The folder exists on every Linux and no job
 * is shown it, so a run creates nothing on the host that a `kill -9` could leave behind.
 */
export const stage = "/sys";

/** Where a nursery has the project without its mounts: no overlay can be laid over a folder that has any. */
export const bareRoot = "/.project";

/** The file system that a job sees, as bubblewrap arguments. Later mounts cover earlier ones. */
export function mountArguments(job: Job): string[] {
  const extras = (inProject: boolean): string[] =>
    mountsOf(job).flatMap((mount, index) => {
      const { source, path, mode } = mount;
      if (isWithin(path, job.root) !== inProject) return [];
      const from = mode === "throwaway" ? `${stage}/${index}/merged` : source;
      return [mode === "read-only" ? "--ro-bind" : "--bind", from, path, ...coversIn(mount, job).flatMap(argumentsOf)];
    });
  return [
    ...systemView().flatMap(argumentsOf),
    ...(job.network ? ["--ro-bind-try", "/etc/resolv.conf", "/etc/resolv.conf"] : []),
    ...["--proc", "/proc", "--dev", "/dev"],
    ...["--bind", `${stage}/shm`, "/dev/shm", "--bind", `${stage}/tmp`, "/tmp", "--bind", `${stage}/var`, "/var/tmp"],
    ...["--dir", homeInside],
    ...readableView(job).flatMap(argumentsOf),
    ...extras(false),
    ...["--bind", `${stage}/merged`, job.root],
    ...extras(true),
    // These two are memory that the disk limit would not count.
    ...["--remount-ro", "/dev", "--remount-ro", "/"],
  ];
}

function argumentsOf({ kind, source, path }: Sight): string[] {
  if (kind === "cover") return ["--ro-bind", `${stage}/${source}`, path];
  return [kind === "link" ? "--symlink" : "--ro-bind-try", source, path];
}
