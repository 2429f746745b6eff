import { cpSync, mkdirSync, rmSync } from "node:fs";
import { join, relative } from "node:path";
import { foldersAbove } from "../support/places.ts";
import type { Scratch } from "../support/scratch.ts";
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
        rmSync(folder, { recursive: true, force: true, maxRetries: 2 });
      }
    },
  };
}

async function runInCopy(job: Job, folder: string): Promise<Execution> {
  const [copy, home] = [join(folder, "project"), join(folder, "home")];
  const plan = planLayer(job.layer);
  const replaced = new Set([...plan.removals, ...plan.writes.map(([path]) => path)]);
  const emptied = new Set(plan.writes.flatMap(([path]) => foldersAbove(path)).filter((path) => job.layer.has(path)));
  const filter = (path: string): boolean => [replaced, emptied].every((set) => !set.has(relative(job.root, path)));
  cpSync(job.root, copy, { recursive: true, verbatimSymlinks: true, filter });
  writeLayer(copy, plan);
  mkdirSync(home);

  const moved = (text: string): string =>
    text
      .split(":")
      .map((part) => (`${part}/`.startsWith(`${job.root}/`) ? copy + part.slice(job.root.length) : part))
      .join(":");
  const env = Object.entries(job.env).map(([name, value]) => [name, value === homeInside ? home : moved(value)]);
  const child = new Supervised(["/bin/sh", "-c", commandScript, "sh", ...job.command.map(moved)], job, {
    cwd: moved(job.cwd),
    env: { ...Object.fromEntries(env), TMPDIR: home },
  });
  await child.outcome();
  const leaked = !(await child.kill(-child.pid));
  job.harvest?.({ merged: copy, written: copy });
  return await child.execution({ stragglers: [], leaked });
}
