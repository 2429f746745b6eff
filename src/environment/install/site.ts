import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import type { Execution, Job, Mount } from "../../sandbox/sandbox.ts";
import type { Snapshot } from "../../target/snapshot.ts";
import type { Target } from "../../target/target.ts";
import { environmentOf } from "../environment.ts";
import { bytesIn, mostCacheBytes } from "./cache.ts";
import { InstallError } from "./failure.ts";
import type { Site, Step } from "./installer.ts";
import { secretsIn, withNetworkSettings, withoutSecrets } from "./settings.ts";

/** Runs a job in the run's sandbox, within the run's limits. */
export type RunJob = (job: Omit<Job, "limits">, timeoutMs: number) => Promise<Execution>;

const stepMs = 30 * 60_000;
const measureEveryMs = 10_000;

/** A shorter one may be a word that a package has anyway. */
const shortestSought = 12;

export interface OpenSite extends Site {
  /** Throws if a download has left a credential in the folder, as one does that is told to copy the user's settings. */
  endDownloads(): void;
}

export function openSite(folder: string, work: string, target: Target, runJob: RunJob, signal: AbortSignal): OpenSite {
  const nothing = join(dirname(folder), "empty");
  mkdirSync(nothing);
  let hasBuilt = false;
  const secrets = new Set<string>();
  const endDownloads = (): void => {
    if (hasBuilt) return;
    hasBuilt = true;
    const input = [...secrets].filter(({ length }) => length >= shortestSought).join("\n");
    const [found] = input ? `${spawnSync("grep", ["-rlF", "-f", "-", folder], { input }).stdout}`.split("\n") : [];
    if (!found) return;
    throw new InstallError(
      `Downloading put one of your registry credentials in ${relative(folder, found)}, so nothing was kept or run. Look for a dependency that names a path outside the project.`,
    );
  };

  const run = async (step: Step, job: Partial<Job>): Promise<Execution> => {
    const shown = environmentOf(step.toolchains);
    // The sandbox's own disk limit does not count what is written to the host.
    const full = new AbortController();
    const measure = async (): Promise<void> => {
      if ((await bytesIn(dirname(folder))) > mostCacheBytes) full.abort();
    };
    const watch = setInterval(measure, measureEveryMs);
    const execution = await runJob(
      {
        ...{ root: nothing, layer: new Map(), cwd: step.cwd ?? folder, command: step.command, signal: full.signal },
        ...job,
        env: { ...shown.env, CI: "1", NO_COLOR: "1", ...job.env, ...step.env },
        readable: [...shown.readable, ...(job.readable ?? []), ...(step.readable ?? [])],
        concealed: shown.concealed,
        mounts: [...shown.mounts, ...(job.mounts ?? [])],
      },
      stepMs,
    ).finally(() => clearInterval(watch));
    return full.signal.aborted ? { ...execution, ending: "disk_limit" } : execution;
  };

  return {
    folder,
    work,
    signal,
    endDownloads,
    async download(step, own) {
      if (hasBuilt) throw new Error("A download cannot follow a build in one entry.");
      const settings = withNetworkSettings(own);
      for (const secret of secretsIn(settings)) secrets.add(secret);
      const job = { network: true, mounts: writable(folder, work), env: settings.variables, readable: settings.files };
      const execution = await run(step, job);
      return { ...execution, log: withoutSecrets(execution.log, settings) };
    },
    async build({ over, harvest, ...step }) {
      endDownloads();
      const project = over && { root: target.repository.top, layer: target.layerFor(over) };
      return await run(step, { mounts: writable(folder), harvest, ...project });
    },
  };
}

function writable(...folders: string[]): Mount[] {
  return folders.map((path) => ({ source: path, path, mode: "writable" }));
}

/** The text of those paths that are plain files: a key for the cache, and what `writeTexts` takes. */
export function textsOf(files: Snapshot, paths: readonly string[]): Record<string, string> {
  const plain = paths.filter((path) => files.has(path) && files.read(path)?.mode !== "symlink");
  return Object.fromEntries(plain.toSorted().map((path) => [path, files.text(path)]));
}

/** Only for a folder in which no build has run. */
export function writeTexts(folder: string, texts: Readonly<Record<string, string | Buffer>>): void {
  for (const [path, text] of Object.entries(texts)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
}
