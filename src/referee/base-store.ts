import { execFile } from "node:child_process";
import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { release } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { environmentOf } from "../environment/environment.ts";
import type { Workshop } from "../runners/workshop.ts";
import { once } from "../support/collections.ts";
import { sha256 } from "../support/digest.ts";
import { packageRoot, realPath, stateFolder } from "../support/places.ts";
import { version } from "../support/version.ts";
import type { Snapshot } from "../target/snapshot.ts";
import type { Baseline, StoredRun, TestSet } from "./baseline.ts";

/** Installing a system package touches one of these. */
const systemSigns = ["/usr/bin", "/usr/local/bin", "/etc/ld.so.cache", "/var/lib/dpkg/status"];
/** The kernel stamps files by a clock that lags. */
const clockSlackMs = 50;

/** Keeps the base's run for the rest of the day, in the state folder, which no sandbox sees. */
export class BaseStore {
  readonly #workshop: Workshop;
  readonly #set: TestSet;
  readonly #base: Snapshot;
  readonly #startedAt = new Date(Date.now() - clockSlackMs);
  readonly #folder = join(stateFolder(), "bases");
  /** Tests that depend on the date are common enough. */
  readonly #day = this.#startedAt.toDateString().replaceAll(" ", "-");

  constructor(workshop: Workshop, set: TestSet, base: Snapshot) {
    this.#workshop = workshop;
    this.#set = set;
    this.#base = base;
  }

  /** Any fault here only means that the base is run again. */
  async find(): Promise<StoredRun | undefined> {
    try {
      if (!existsSync(this.#folder)) return undefined;
      const stored: StoredRun = JSON.parse(readFileSync(this.#path(), "utf8"));
      return (await this.#hasChangedSince(stored.startedAt)) ? undefined : stored;
    } catch {
      return undefined;
    }
  }

  /** Call it only if the project has not changed since it was pinned. */
  keep({ run, isLong, flaky, reusedFrom }: Baseline): void {
    const isSteady = flaky.size === 0 && !run.results.some(({ interruption }) => interruption);
    if (reusedFrom || !isSteady || !isLong) return;
    try {
      // The check of the target passes over ignored files, and the key may name them as they are only now.
      if (this.#otherFiles().some(({ ctimeMs = 0 }) => ctimeMs > this.#startedAt.getTime())) return;
      mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
      for (const name of readdirSync(this.#folder)) if (!name.startsWith(this.#day)) rmSync(join(this.#folder, name));
      const draft = `${this.#path()}.${process.pid}`;
      writeFileSync(draft, JSON.stringify({ run, startedAt: this.#startedAt }));
      renameSync(draft, this.#path());
    } catch {
      // The next run will not be as quick, and nothing else is lost.
    }
  }

  /** The command follows from the tree, the runner and the toolchain. */
  readonly #path = once((): string => {
    const { target, limits } = this.#workshop;
    const { suite, files, timeoutMs } = this.#set;
    const key = [
      [version, packageRoot, release(), process.getuid?.(), limits, timeoutMs],
      [
        suite.name,
        suite.environment,
        suite.script,
        files,
        environmentOf(suite.toolchains).env,
        this.#installed().map(realPath),
      ],
      [target.folder, target.digestOf(this.#base), this.#otherFiles()],
    ];
    return join(this.#folder, `${this.#day}-${sha256(JSON.stringify(key))}.json`);
  });

  readonly #otherFiles = once(() => {
    const { otherFiles, repository } = this.#workshop.target;
    return otherFiles.map((path) => {
      const stat = lstatSync(join(repository.top, path), { throwIfNoEntry: false });
      return { path, size: stat?.size, ctimeMs: stat?.ctimeMs };
    });
  });

  #installed(): string[] {
    const { survey, repository } = this.#workshop.target;
    const own = [...survey.virtualenvs, ...survey.nodeModules].map((path) => join(repository.top, path));
    const shims = join(packageRoot, "dist", "runners");
    const { readable, mounts } = environmentOf(this.#set.suite.toolchains);
    const mounted = mounts.map(({ source }) => source);
    return [...readable, ...mounted, ...own, shims, ...systemSigns].filter((path) => existsSync(path));
  }

  /** By change times, which no program can set back. A folder's moves when anything is put in it or taken out. */
  async #hasChangedSince(time: string): Promise<boolean> {
    const tests = ["-name", "__pycache__", "-prune", "-o", "-newerct", time, "-print", "-quit"];
    const { stdout } = await promisify(execFile)("/usr/bin/find", ["-H", ...this.#installed(), ...tests]);
    return stdout !== "";
  }
}
