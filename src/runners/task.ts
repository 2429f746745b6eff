import { join } from "node:path";
import { environmentOf, type Toolchain } from "../environment/environment.ts";
import type { Job, Layer } from "../sandbox/sandbox.ts";
import { packageRoot } from "../support/places.ts";
import type { Snapshot } from "../target/snapshot.ts";
import type { Target } from "../target/target.ts";

/** One command for a workshop to run over the project. */
export interface Task
  extends Pick<Job, "command" | "input" | "network" | "signal" | "onReport" | "harvest" | "mounts"> {
  readonly harvestMount?: Job["harvestMount"];
  readonly toolchains: readonly Toolchain[];
  readonly timeoutMs: number;
  /** Below the project's folder. */
  readonly cwd?: string;
  readonly env?: Readonly<Record<string, string>>;
  readonly readable?: readonly string[];
  /** Files to lay over the project that are no part of it, such as caches. */
  readonly overlay?: Layer;
  /** Called when the task's turn has come. */
  readonly onStart?: () => void;
}

/** The time limit of a process that waits for work. A timer takes no more. */
export const untilClosedMs = 2 ** 31 - 1;

/** Shims always run from the build, since they run outside this process. */
export function shimFolder(runner: string): string {
  return join(packageRoot, "dist", "runners", runner, "shim");
}

/** The task as the sandbox wants it: over these files, and in its toolchains' environment. */
export function jobFor(target: Target, files: Snapshot, task: Omit<Task, "timeoutMs">): Omit<Job, "limits"> {
  const { env, readable, concealed, mounts } = environmentOf(task.toolchains);
  const generated = task.toolchains
    .flatMap((toolchain) => [...(toolchain.generated ?? [])])
    .filter(([path]) => !files.layer.has(path));
  const overlay = [...generated, ...(task.overlay ?? [])].map(
    ([path, state]) => [target.repository.prefix + path, state] as const,
  );
  return {
    ...task,
    root: target.repository.top,
    layer: new Map([...target.layerFor(files), ...overlay]),
    cwd: join(target.folder, task.cwd ?? ""),
    env: { ...env, ...task.env },
    readable: [...readable, ...(task.readable ?? [])],
    concealed,
    mounts: [...mounts, ...(task.mounts ?? [])],
  };
}
