import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { once } from "../../support/collections.ts";
import { sha256 } from "../../support/digest.ts";
import { removeFolder } from "../../support/scratch.ts";
import type { Snapshot } from "../../target/snapshot.ts";
import type { Target } from "../../target/target.ts";
import type { Workshop } from "../workshop.ts";
import { type Build, type BuildTask, runBuild } from "./run-build.ts";
import { type Manifest, shelve, takeFromShelf, workFolder } from "./shelf.ts";

export type { Build, BuildTask };

export interface Recipe {
  readonly name: string;
  /** Where the build writes: absolute, or below the project's folder. What the project has there is never used. */
  readonly folders: readonly string[];
  /** Those of `folders` that a candidate's tests can have in the base's form, which spares keeping the candidate's. */
  readonly caches?: readonly string[];
  /**
   * A later command starts from this one's build only where these are equal: the toolchain, and whatever of the
   * project's own runs during a build and so could have tampered with it.
   */
  readonly inputs: unknown;
  /** Builds all of the base. It must run no test. */
  readonly task: BuildTask;
  /** Builds what all projects with these `inputs` can share. It must use nothing of the project's. */
  readonly seed?: Pick<Recipe, "inputs" | "task">;
}

/** A candidate's runs come close together, so only the latest builds are worth their disk. */
const mostIdle = 4;

/** A suite is detected on the base first, and later with sealed tests or a candidate's packages. No shelf gets those. */
const made = new WeakMap<Target, readonly string[]>();

/** One project's builds. Each candidate's starts from the base's, and nothing that it writes reaches any other. */
export class Builds {
  readonly #workshop: Workshop;
  readonly #base: Snapshot;
  readonly #recipe: Recipe;
  readonly #isOfTrueBase: boolean;
  readonly #kept = new Map<string, { readonly build: Promise<Build>; users: number }>();

  constructor(workshop: Workshop, base: Snapshot, recipe: Recipe) {
    this.#workshop = workshop;
    this.#base = base;
    this.#recipe = recipe;
    const earlier = made.get(workshop.target) ?? [];
    this.#isOfTrueBase = !earlier.includes(recipe.name);
    made.set(workshop.target, [...earlier, recipe.name]);
  }

  /** Always built anew, but from what the last command left, so that the tool itself decides what is stale. */
  readonly ofBase = once(async (): Promise<Build> => {
    const { name, inputs, task, folders } = this.#recipe;
    const key = [name, this.#workshop.target.folder, folders, inputs];
    const manifest = manifestOf(this.#base);
    const start = this.#newFolder();
    // A file that has gone may be a sealed test now, and the old build would show it.
    const old = this.#take(key, start, (kept) => Object.keys(kept).every((path) => path in manifest));
    const from = old ? start : await this.#seed();
    // Cargo goes by times, and a file of the layer is always new.
    const changed = Object.keys(old ?? {}).filter((path) => old?.[path] !== manifest[path]);
    const touched = this.#base.with(changed.map((path) => ({ path, after: this.#base.read(path) })));
    const build = await this.#make(touched, task, from);
    for (const folder of [start, from]) removeFolder(folder);
    if (this.#isOfTrueBase && build.execution.ending === "exited") this.#shelve(key, build, manifest);
    return build;
  });

  /** The build stays on disk until `use` is done. The same task over the same files is built once. */
  async with<T>(files: Snapshot, task: BuildTask, use: (build: Build) => Promise<T>): Promise<T> {
    const base = await this.ofBase();
    const key = keyOf(files, task);
    if (key === this.#baseKey()) return await use(base);
    const entry = this.#kept.get(key) ?? { build: this.#make(files, task, base.folder, this.#recipe.caches), users: 0 };
    this.#kept.delete(key);
    this.#kept.set(key, entry);
    entry.users += 1;
    try {
      return await use(await entry.build);
    } finally {
      entry.users -= 1;
      const idle = [...this.#kept].filter(([, { users }]) => users === 0);
      for (const [old, { build }] of idle.slice(0, -mostIdle)) {
        this.#kept.delete(old);
        build.then(({ folder }) => removeFolder(folder)).catch(() => {});
      }
    }
  }

  /** Whether this task over these files has been built, or is being built. */
  has(files: Snapshot, task: BuildTask): boolean {
    const key = keyOf(files, task);
    return key === this.#baseKey() || this.#kept.has(key);
  }

  async #seed(): Promise<string> {
    const { name, seed } = this.#recipe;
    const folder = this.#newFolder();
    if (!seed || this.#take([name, seed.inputs], folder, () => true)) return folder;
    const build = await this.#make(this.#base, seed.task, this.#newFolder());
    if (build.execution.exitCode === 0) this.#shelve([name, seed.inputs], build, {});
    return build.folder;
  }

  /** With no sandbox, a candidate could have written to the shelf. */
  #take(key: unknown, into: string, suits: (manifest: Manifest) => boolean): Manifest | undefined {
    return this.#workshop.isolates ? takeFromShelf(key, into, suits) : undefined;
  }

  #shelve(key: unknown, { folder }: Build, manifest: Manifest): void {
    if (this.#workshop.isolates) shelve(key, folder, manifest);
  }

  #make(files: Snapshot, task: BuildTask, start: string, caches: readonly string[] = []): Promise<Build> {
    const places = { start, end: this.#newFolder(), folders: this.#recipe.folders, caches };
    return runBuild(this.#workshop, files, task, places);
  }

  readonly #baseKey = once(() => keyOf(this.#base, this.#recipe.task));

  readonly #work = once(() => workFolder(this.#workshop));

  #newFolder(): string {
    return mkdtempSync(join(this.#work(), "build-"));
  }
}

function keyOf({ layer }: Snapshot, { command, env, cwd }: BuildTask): string {
  const files = [...layer].map(([path, state]) => `${path} ${state?.mode} ${sha256(state?.content ?? "")}`);
  return sha256(JSON.stringify([files.sort(), command, env, cwd]));
}

function manifestOf(files: Snapshot): Manifest {
  return Object.fromEntries([...files.paths].map((path) => [path, sha256(files.read(path)?.content ?? "")]));
}
