import { readdirSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import type { Toolchain } from "../../environment/environment.ts";
import { type GoModule, type GoToolchain, goModulesOf } from "../../environment/go.ts";
import { groupBy, unique } from "../../support/collections.ts";
import { ifPresent } from "../../support/errors.ts";
import { lastLines } from "../../support/text.ts";
import type { Snapshot } from "../../target/snapshot.ts";
import { type Build, Builds, type BuildTask } from "../builds/builds.ts";
import {
  baseBuildMs,
  buildPlace,
  candidateBuildMs,
  groupAt,
  isGuest,
  needsInsight,
  plainRequest,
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
import { type ShimProcess, ShimRun } from "../shim-process.ts";
import type { Workshop } from "../workshop.ts";
import { prepareShim } from "./hooks.ts";
import { readBuild } from "./output.ts";
import { goRules, isGoTest, moduleOf } from "./rules.ts";

const wantSigns = /GOPROXY=off|read-only file system|requires go >= |C compiler .* not found|fatal error: .*\.h: No such file|pkg-config/;
/** Compiling the standard library's share of a test takes longer than most projects' own. */
const emptyTest = `mkdir "$HOME/seed" && cd "$HOME/seed" && echo 'module seed' >go.mod && echo 'package seed; import _ "testing"' >a_test.go && sh "$SHIM/build.sh" . .`;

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
    this.#builds = new Builds(workshop, base, { name: this.name, folders: [buildPlace], inputs, task, seed });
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
        await this.#test(files, built.filter(isWanted), build, request),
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
    const byModule = groupBy(folders ?? [...files.paths].filter(isGoTest), (path) => moduleOf(path, modules)?.folder);
    const pairs = [...byModule].flatMap(([module, paths]) => {
      if (module === undefined) return [];
      return [[module, folders ? paths.map((path) => `./${relative(module, path)}`).join("\n") : "./..."]];
    });
    return {
      command: ["sh", join(this.#shim, "build.sh"), ...pairs.sort().flat()],
      env: { BUILD: buildPlace, GOCACHE: `${buildPlace}/cache`, SHIM: this.#shim, VET: folders ? "-vet=off" : "" },
      toolchains: this.toolchains,
      readable: [this.#shim],
      timeoutMs: candidateBuildMs,
    };
  }

  async #test(files: Snapshot, folders: readonly string[], build: Build, request: RunRequest): Promise<SuiteRun> {
    const processes = folders.flatMap((folder): ShimProcess[] => {
      const place = join("tests", folder, "@");
      const [binary] = ifPresent(() => readdirSync(join(build.mounts[0]?.source ?? "", place))) ?? [];
      if (!binary) return [];
      const own = (ids: readonly string[] | undefined): string[] | undefined =>
        ids?.filter((id) => dirname(id.split("::")[0] ?? "") === folder);
      return [
        {
          name: groupAt(folder),
          command: [join(buildPlace, place, binary), "-test.paniconexit0", "-test.timeout=10m0s"],
          cwd: folder,
          env: { PATCHWARDEN_SHIM: "1", GOCACHE: `${buildPlace}/cache` },
          toolchains: this.toolchains,
          mounts: build.mounts,
          encode: ({ selection, ...rest }) =>
            plainRequest(
              { ...rest, selection: selection && { ...selection, until: own(selection.until) } },
              { folder },
            ),
        },
      ];
    });
    const survives = (id: string): boolean => folders.includes(id) || request.survives(id);
    const run = await new ShimRun(this.#workshop, files, { ...request, survives }).of(processes);
    const results = run.results.map((result) => (result.kind === "group" ? withTestMain(result, run) : result));
    const stuck = results.find(
      ({ id, kind, interruption = "crash" }) => kind === "group" && interruption !== "crash" && !request.survives(id),
    );
    return { ...run, results, cutShortBy: run.cutShortBy ?? stuck };
  }
}

/** `TestMain` has the last word: it may leave before any test, or fail after them all. */
function withTestMain(group: TestResult, { results, executions }: SuiteRun): TestResult {
  const last = executions.findLast(
    ({ command }) => dirname(command[0] ?? "") === join(buildPlace, "tests", group.file, "@"),
  );
  const tests = results.filter(({ kind, file }) => kind === "test" && dirname(file) === group.file);
  if (group.interruption === "crash" && last?.exitCode === 0 && tests.length === 0)
    return { ...groupAt(group.file), outcome: "skipped", message: lastLines(last.log), durationMs: 0 };
  const failsAlone = group.outcome === "passed" && last?.exitCode && !tests.some(({ outcome }) => outcome === "failed");
  return failsAlone
    ? { ...group, outcome: "failed", message: `it ended with exit code ${last.exitCode}: ${lastLines(last.log)}` }
    : group;
}
