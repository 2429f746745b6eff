import { dirname, join, relative } from "node:path";
import type { Toolchain } from "../../environment/environment.ts";
import { type GoModule, type GoToolchain, goModulesOf, goWorkFor } from "../../environment/go.ts";
import { unique } from "../../support/collections.ts";
import type { Snapshot } from "../../target/snapshot.ts";
import { Builds, type BuildTask } from "../builds/builds.ts";
import {
  baseBuildMs,
  buildPlace,
  candidateBuildMs,
  groupAt,
  isGuest,
  needsInsight,
  unfinished,
  Wants,
} from "../builds/compiled.ts";
import type { Probe } from "../protocol.ts";
import {
  type HarnessRules,
  mergeRuns,
  type RunRequest,
  type Suite,
  type SuiteRun,
  type TestResult,
} from "../runner.ts";
import type { Workshop } from "../workshop.ts";
import { prepareShim } from "./hooks.ts";
import { readBuild } from "./output.ts";
import { cachePlace, runPackages } from "./packages.ts";
import { goRules, isGoTest, moduleOf } from "./rules.ts";

const wantSigns =
  /GOPROXY=off|read-only file system|requires go >= |C compiler .* not found|fatal error: .*\.h: No such file|pkg-config/;
/** Compiling the standard library's share of a test takes longer than most projects' own. */
const emptyTest = `mkdir "$HOME/seed" && cd "$HOME/seed" && echo 'module seed' >go.mod && echo 'package seed; import _ "testing"' >a_test.go && sh "$SHIM/build.sh" . off .`;

export class GoSuite implements Suite {
  readonly name = "go test";
  readonly environment: string;
  readonly toolchains: readonly Toolchain[];
  readonly rules: HarnessRules;
  readonly #base: Snapshot;
  readonly #modules: readonly GoModule[];
  readonly #workshop: Workshop;
  readonly #builds: Builds;
  readonly #shim: string;
  readonly #wants = new Wants(wantSigns);

  constructor(base: Snapshot, modules: readonly GoModule[], go: GoToolchain, workshop: Workshop) {
    this.environment = go.description;
    this.toolchains = [go];
    this.rules = goRules(base, modules);
    this.#base = base;
    this.#modules = modules;
    this.#workshop = workshop;
    const { folder, digest } = prepareShim(go, workshop);
    this.#shim = folder;
    const task = { ...this.#buildTask(base), timeoutMs: baseBuildMs };
    // A Go build runs none of the project's code, and its cache goes by content.
    const inputs = [go.description, go.rootOnHost, digest];
    const seed = { inputs, task: { ...task, command: ["sh", "-c", emptyTest] } };
    this.#builds = new Builds(workshop, base, {
      name: this.name,
      folders: [cachePlace, buildPlace],
      caches: [cachePlace],
      inputs,
      task,
      seed,
    });
  }

  owns(path: string): boolean {
    return (
      path.endsWith(".go") ||
      (!this.#base.has(path) && !/\.\w+$/.test(path) && moduleOf(path, this.#modules) !== undefined)
    );
  }

  probesFor(): readonly Probe[] {
    return ["again"];
  }

  async run(files: Snapshot, request: RunRequest): Promise<SuiteRun> {
    const selected = request.selection?.files.filter((path) => this.owns(path));
    if (needsInsight(request) || selected?.length === 0) return mergeRuns([]);
    // A module that cannot be built at all fails under its folder's name.
    const isWhole = !selected || selected.some((path) => this.#modules.some(({ folder }) => folder === path));
    const folders = isWhole ? undefined : unique(selected.map((path) => (path.endsWith(".go") ? dirname(path) : path)));
    const whole = this.#buildTask(files);
    const task = this.#builds.has(files, whole) ? whole : this.#buildTask(files, folders);
    const isWanted = (folder: string): boolean => folders?.includes(folder) ?? true;
    return await this.#builds.with(files, task, async (build) => {
      const stopped = unfinished(build, this.#workshop);
      if (stopped) return stopped;
      const { built, failures } = readBuild(build.reports, goModulesOf(files));
      const onBase = readBuild((await this.#builds.ofBase()).reports, this.#modules).failures;
      // Each Go release has a stricter vet, so what it says of the base is no test's failure.
      const isOldRemark = ({ id }: TestResult): boolean =>
        id.endsWith("::vet") && onBase.some((old) => old.id === id || `${old.id}::vet` === id);
      const results = this.#wants
        .excuse(failures, onBase)
        .filter((result) => isWanted(result.file) && !isOldRemark(result));
      const tops = this.#modules.filter(
        ({ folder }) => isWhole && !built.includes(folder) && !failures.some(({ id }) => id === folder),
      );
      const passes = tops.map(
        ({ folder }): TestResult => ({ ...groupAt(folder), outcome: "passed", message: "", durationMs: 0 }),
      );
      return mergeRuns([
        { results: [...results, ...passes] },
        await runPackages(built.filter(isWanted), build, this.toolchains, files, request, this.#workshop),
      ]);
    });
  }

  vetBase(run: SuiteRun): void {
    const isVital = ({ file }: TestResult): boolean =>
      !isGuest(this.#base) && moduleOf(file, this.#modules)?.folder === ".";
    this.#wants.vet(run, isVital, "Pass --install, or see that `go test ./...` builds here.");
  }

  /** With `folders`, only those packages, and without vet. */
  #buildTask(files: Snapshot, folders?: readonly string[]): BuildTask {
    const modules = goModulesOf(files);
    const byModule = Map.groupBy(
      folders ?? [...files.paths].filter(isGoTest),
      (path) => moduleOf(path, modules)?.folder,
    );
    const triples = [...byModule].flatMap(([module, paths]) => {
      if (module === undefined) return [];
      return [
        [
          module,
          goWorkFor(files, module),
          folders ? paths.map((path) => `./${relative(module, path)}`).join("\n") : "./...",
        ],
      ];
    });
    return {
      command: ["sh", join(this.#shim, "build.sh"), ...triples.sort().flat()],
      env: { BUILD: buildPlace, GOCACHE: `${cachePlace}/cache`, SHIM: this.#shim, VET: folders ? "-vet=off" : "" },
      toolchains: this.toolchains,
      readable: [this.#shim],
      timeoutMs: candidateBuildMs,
    };
  }
}
