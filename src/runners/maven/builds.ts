import { once } from "../../support/collections.ts";
import { sha256 } from "../../support/digest.ts";
import type { Snapshot } from "../../target/snapshot.ts";
import type { RunRequest } from "../runner.ts";
import { type Build, buildWithMaven, extensionOf, type Tools } from "./build.ts";
import type { Contents } from "./compiler.ts";
import { Recompiler } from "./recompile.ts";

/** Beside the base's. A verdict goes back and forth between a patch, its tests alone and its parts. */
const mostKept = 6;

/** Maven builds each tree once, however often its tests run. No test runs in a build, so none can leave anything in it. */
export class MavenBuilds {
  readonly #base: Snapshot;
  readonly #tools: Tools;
  readonly #extension: () => Promise<Contents>;
  readonly #kept = new Map<string, Promise<Build>>();
  readonly #baseKey: string;
  #recompiler: Recompiler | undefined;

  constructor(base: Snapshot, tools: Tools) {
    this.#base = base;
    this.#tools = tools;
    this.#baseKey = this.#keyOf(base);
    const roles = ["AbstractMavenLifecycleParticipant", "execution.MojoExecutionListener"];
    this.#extension = once(() => extensionOf("Survey", roles, tools));
  }

  /** A whole run always gets Maven's own build of exactly its files. */
  async for(files: Snapshot, request: RunRequest): Promise<Build> {
    const key = this.#keyOf(files);
    const isPartial = request.glance || request.selection?.tests !== undefined;
    if (!isPartial || key === this.#baseKey || this.#kept.has(key)) return await this.#byMaven(files, key, request);
    const ofBase = await this.#byMaven(this.#base, this.#baseKey, request);
    this.#recompiler ??= new Recompiler(this.#base, ofBase, this.#tools);
    return (await this.#recompiler.build(files)) ?? (await this.#byMaven(files, key, request));
  }

  async #byMaven(files: Snapshot, key: string, { timeoutMs, retimed }: RunRequest): Promise<Build> {
    const building =
      this.#kept.get(key) ??
      this.#extension().then((extension) => buildWithMaven(files, extension, { timeoutMs, retimed }, this.#tools));
    this.#kept.delete(key);
    this.#kept.set(key, building);
    const others = [...this.#kept.keys()].filter((other) => other !== this.#baseKey);
    for (const old of others.slice(0, -mostKept)) this.#kept.delete(old);
    const build = await building;
    if (build.execution.ending !== "exited") this.#kept.delete(key);
    return build;
  }

  #keyOf(files: Snapshot): string {
    const changes = files
      .changedSince(this.#base)
      .sort()
      .map((path) => {
        const state = files.read(path);
        return [path, state?.mode, state && sha256(state.content)];
      });
    return JSON.stringify(changes);
  }
}
