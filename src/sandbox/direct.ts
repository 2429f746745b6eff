import { cpSync, mkdirSync } from "node:fs";
import { join, relative } from "node:path";
import { foldersAbove, isRealFolder } from "../support/places.ts";
import { removeFolder, type Scratch } from "../support/scratch.ts";
import { planLayer, writeLayer } from "./layer.ts";
import { type Execution, homeInside, type Job, type Sandbox } from "./sandbox.ts";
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
  const [copy, home] = [join(folder, "project"), join(folder, "home")];
  copyProject(job, copy);
  mkdirSync(home);

  // The root may stand alone, in a list such as PATH, or after an option's `=`.
  const root = new RegExp(`(?<=^|[:=])${job.root.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&")}(?=$|[/:])`, "g");
  const moved = (text: string): string => text.replace(root, () => copy);
  const env = Object.entries(job.env).map(([name, value]) => [name, value === homeInside ? home : moved(value)]);
  const child = new Supervised(["/bin/sh", "-c", commandScript, "sh", ...job.command.map(moved)], job, {
    cwd: moved(job.cwd),
    env: { ...Object.fromEntries(env), TMPDIR: home },
  });
  await child.outcome();
  const leaked = !(await child.kill(-child.pid));
  job.harvest?.({ merged: copy, written: copy });
  return await child.execution({ stragglers: [], leaked, wasBusy: false });
}

function copyProject(job: Job, copy: string): void {
  const plan = planLayer(job);
  const replaced = new Set([...plan.removals, ...plan.writes.map(([path]) => path)]);
  const folders = new Set(plan.writes.flatMap(([path]) => foldersAbove(path)));
  // A symlink that stands where the layer needs a folder would carry the layer's files out of the copy.
  const filter = (source: string): boolean => {
    const path = relative(job.root, source);
    return folders.has(path) ? isRealFolder(source) : !replaced.has(path);
  };
  cpSync(job.root, copy, { recursive: true, verbatimSymlinks: true, filter });
  writeLayer(copy, plan);
}
