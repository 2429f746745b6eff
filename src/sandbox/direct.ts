import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { isRealFolder, isWithin } from "../support/places.ts";
import { removeFolder, type Scratch } from "../support/scratch.ts";
import { copyFolder, copyProject } from "./copy.ts";
import { checkMounts, mountsOf } from "./extra-mounts.ts";
import { type Execution, homeInside, type Job, type Mount, type Sandbox } from "./sandbox.ts";
import { Supervised } from "./supervised.ts";

/** The background reader kills the process group when the lifeline closes. */
const commandScript = '{ read -r _ <&4; kill -9 0; } & "$@" 4>&-; echo $? >&4; wait';

/** `--sandbox none`: a throwaway copy of the project, and no isolation at all. */
export function directSandbox(scratch: Scratch): Sandbox {
  return {
    isolation: {
      sandbox: "none",
      version: null,
      filesystem: "not isolated: a copy of the project, with all the caller's access to the host",
      network: "not isolated",
      limits: ["time", "output"],
    },
    async run(job) {
      const folder = scratch.folder();
      try {
        return await runInCopy(job, folder);
      } finally {
        removeFolder(folder);
      }
    },
  };
}

async function runInCopy(job: Job, folder: string): Promise<Execution> {
  checkMounts(job);
  const [copy, home] = [join(folder, "project"), join(folder, "home")];
  copyProject(job, copy);
  mkdirSync(home);
  const places = new Map([
    [homeInside, home],
    [job.root, copy],
  ]);
  const moved = (text: string): string => relocate(text, places);

  // With nothing to mount with, a folder is copied to its place, or else the job is told of another place.
  const copies: Mount[] = [];
  for (const [index, mount] of mountsOf(job).entries()) {
    const { source, path, mode } = mount;
    if (!isWithin(moved(path), folder)) places.set(path, mode === "throwaway" ? join(folder, `${index}`) : source);
    if (moved(path) === source) continue;
    replaceContents(moved(path), source);
    copies.unshift({ ...mount, path: moved(path) });
  }

  const env = Object.entries(job.env).map(([name, value]) => [name, moved(value)]);
  const child = new Supervised(["/bin/sh", "-c", commandScript, "sh", ...job.command.map(moved)], job, {
    cwd: moved(job.cwd),
    env: { ...Object.fromEntries(env), TMPDIR: home },
  });
  await child.outcome();
  const leaked = !(await child.kill(-child.pid));
  for (const { path } of mountsOf(job).filter(({ mode }) => mode === "throwaway"))
    job.harvestMount?.(path, { merged: moved(path), written: moved(path) });
  for (const { source, path, mode } of copies) {
    if (mode === "writable" && isRealFolder(path)) replaceContents(source, path);
    if (isRealFolder(path)) removeFolder(path);
  }
  job.harvest?.({ merged: copy, written: copy });
  return await child.execution({ stragglers: [], leaked, wasBusy: false });
}

/** A path may stand alone, in a list such as PATH, or after an option's `=`. */
function relocate(text: string, places: ReadonlyMap<string, string>): string {
  const longestFirst = [...places.keys()].sort((a, b) => b.length - a.length);
  const paths = longestFirst.map(RegExp.escape).join("|");
  return text.replace(new RegExp(`(?<=^|[:=])(?:${paths})(?=$|[/:])`, "g"), (path) => places.get(path) ?? path);
}

function replaceContents(folder: string, source: string): void {
  if (isRealFolder(folder)) removeFolder(folder);
  copyFolder(source, folder);
}
