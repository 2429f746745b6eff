import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Execution, Mount, Workspace } from "../../sandbox/sandbox.ts";
import type { Snapshot } from "../../target/snapshot.ts";
import type { Task } from "../task.ts";
import type { Workshop } from "../workshop.ts";
import { keepTree, rewrittenIn } from "./tree.ts";

export type BuildTask = Omit<Task, "harvest" | "harvestMount" | "onReport" | "signal">;

export interface Build {
  /** Shows what was built to a task, under a layer that is thrown away. */
  readonly mounts: readonly Mount[];
  /** Holds the mounts' sources on the host. The symlinks in it may lead anywhere. */
  readonly folder: string;
  readonly execution: Execution;
  /** What the build wrote to file descriptor 3. */
  readonly reports: readonly string[];
  /** The project's files that the build changed. */
  readonly rewritten: readonly string[];
}

interface Places {
  /** The host folder of the build to start from, and an empty one for this build. */
  readonly start: string;
  readonly end: string;
  readonly folders: readonly string[];
  /** Those of `folders` to leave as they were at the start. */
  readonly caches: readonly string[];
}

/** Builds on a throw-away layer, and keeps what is there once every process is dead. */
export async function runBuild(
  workshop: Workshop,
  files: Snapshot,
  task: BuildTask,
  { start, end, folders, caches }: Places,
): Promise<Build> {
  const { target, isolates, limits } = workshop;
  const parts = folders.map((folder, at) => ({
    path: resolve(target.folder, folder),
    before: join(start, `${at}`),
    after: join(caches.includes(folder) ? start : end, `${at}`),
  }));
  for (const folder of parts.flatMap(({ before, after }) => [before, after])) mkdirSync(folder, { recursive: true });
  const reports: string[] = [];
  const rewritten: string[] = [];
  /** With no sandbox each task has paths of its own, and a compiler writes those of the build into what it makes. */
  const moved = new Map<string, string>();
  let fits = true;

  const execution = await workshop.run(files, {
    ...task,
    mounts: [...(task.mounts ?? []), ...parts.map(({ path, before }) => throwaway(before, path))],
    onReport: (line) => void reports.push(line),
    harvest(workspace: Workspace) {
      rewritten.push(...rewrittenIn(workspace, target.repository.prefix, files));
      if (isolates) return;
      keepTree(workspace.merged, join(end, "project"), () => undefined);
      moved.set(workspace.merged, join(end, "project"));
    },
    harvestMount(path, { merged, written }) {
      const part = parts.find((one) => one.path === path && one.before !== one.after);
      if (!part) return;
      const twinOf = (file: string): string | undefined =>
        existsSync(join(written, file)) ? undefined : join(part.before, file);
      fits &&= keepTree(merged, part.after, twinOf, 4 * limits.diskBytes);
      if (!isolates) moved.set(merged, part.after);
    },
  });
  for (const [gone, kept] of [...moved].reverse()) {
    mkdirSync(dirname(gone), { recursive: true });
    if (!existsSync(gone)) symlinkSync(kept, gone);
  }
  const mounts = parts.map(({ path, after }) => throwaway(after, path));
  return {
    mounts,
    folder: end,
    execution: fits ? execution : { ...execution, ending: "disk_limit" },
    reports,
    rewritten,
  };
}

function throwaway(source: string, path: string): Mount {
  return { source, path, mode: "throwaway" };
}
