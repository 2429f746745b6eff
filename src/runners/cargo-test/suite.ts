import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import type { Toolchain } from "../../environment/environment.ts";
import { stringAt } from "../../environment/manifests/data.ts";
import { sha256 } from "../../support/digest.ts";
import { SetupError } from "../../support/errors.ts";
import { firstLine } from "../../support/text.ts";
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
import { resultByExitCode } from "../interruptions.ts";
import type { Observation, Probe, ShimRequest } from "../protocol.ts";
import { type HarnessRules, mergeRuns, type RunRequest, type Suite, type SuiteRun, wholeFile } from "../runner.ts";
import { ShimRun } from "../shim-process.ts";
import { shimFolder, type Task } from "../task.ts";
import type { Workshop } from "../workshop.ts";
import { runDoctests } from "./doctests.ts";
import { readBuild, type TestBinary } from "./output.ts";
import { buildArguments, hasOwnHarness, type Part, partFor } from "./plan.ts";
import { cargoRules, manifestOf } from "./rules.ts";

const lacksCrates =
  /offline mode|--offline was specified|is not supported by the following package|linker `.*` not found/;
/** An extension module for Python or Node does not link as a program. */
const lacksHost = new RegExp(`${lacksCrates.source}|linking with|failed to run custom build command`);
const shim = shimFolder("cargo-test");
/** Debug information is most of a build's time and size, and no result needs it. */
const variables = {
  CARGO_TARGET_DIR: `${buildPlace}/target`,
  CARGO_PROFILE_DEV_DEBUG: "0",
  CARGO_PROFILE_TEST_DEBUG: "0",
};

export class CargoSuite implements Suite {
  readonly name = "cargo test";
  readonly environment: string;
  readonly toolchains: readonly Toolchain[];
  readonly rules: HarnessRules;
  readonly #base: Snapshot;
  readonly #workspaces: readonly string[];
  readonly #workshop: Workshop;
  readonly #builds: Builds;
  readonly #wants: Wants;

  constructor(base: Snapshot, workspaces: readonly string[], rust: Toolchain, workshop: Workshop) {
    this.environment = rust.description;
    this.toolchains = [rust];
    this.rules = cargoRules(base);
    this.#base = base;
    this.#workspaces = workspaces;
    this.#workshop = workshop;
    this.#wants = new Wants(isGuest(base) ? lacksHost : lacksCrates);
    const task = { ...this.#buildTask(base), timeoutMs: baseBuildMs };
    const tools = [
      rust.description,
      ["test.rs", "rustc.sh", "rustdoc.sh"].map((name) => sha256(readFileSync(join(shim, name)))),
    ];
    const seed = { inputs: tools, task: { ...task, command: ["sh", join(shim, "seed.sh")] } };
    const inputs = [tools, buildCodeOf(base, workshop)];
    this.#builds = new Builds(workshop, base, { name: this.name, folders: [buildPlace], inputs, task, seed });
  }

  owns(path: string): boolean {
    return /\.(rs|md)$/.test(path) || basename(path) === "Cargo.toml" || this.#workspaces.includes(path);
  }

  probesFor(): readonly Probe[] {
    return ["again"];
  }

  async run(files: Snapshot, request: RunRequest): Promise<SuiteRun> {
    const { selection } = request;
    if (needsInsight(request) || selection?.files.some((path) => this.owns(path)) === false) return mergeRuns([]);
    const base = await this.#builds.ofBase();
    const onBase = readBuild(base.reports);
    const part = selection && partFor(selection, onBase.binaries, files);
    const whole = this.#buildTask(files);
    const task = this.#builds.has(files, whole) ? whole : this.#buildTask(files, part);
    return await this.#builds.with(files, task, async (build) => {
      const stopped = unfinished(build, this.#workshop);
      if (stopped) return stopped;
      const { binaries, documented, groups } = readBuild(build.reports);
      const wanted = binaries.filter(({ root }) => part?.binaries.some((binary) => binary.root === root) ?? true);
      const tests = await this.#test(files, wanted, build, request);
      const crates =
        tests.cutShortBy || tests.stoppedAt
          ? []
          : documented.filter(({ crate }) => part?.documented.includes(crate) ?? true);
      const doctests = crates.map((one) => {
        const script = join(buildPlace, "doctests", one.crate, "run.sh");
        return runDoctests(one, this.#taskFor(["sh", script], build), files, request, this.#workshop);
      });
      const ofBuild = { results: this.#wants.excuse(groups, onBase.groups), observations: tamperingIn(build, base) };
      return mergeRuns([ofBuild, tests, ...(await Promise.all(doctests))]);
    });
  }

  vetBase(run: SuiteRun): void {
    const failure = run.cutShortBy?.message;
    if (failure?.includes("test.rs")) {
      throw new SetupError(
        "runner_unavailable",
        `The test crate of ${this.environment} is not one that patchwarden knows: it ${firstLine(failure)}. Use Rust 1.74 or later, or pass --test-cmd "cargo test".`,
      );
    }
    this.#wants.vet(run, () => !isGuest(this.#base), "Pass --install, or see that `cargo test --offline` builds here.");
  }

  #buildTask(files: Snapshot, part?: Part): BuildTask {
    const task = this.#taskFor(["sh", join(shim, "build.sh"), ...buildArguments(files, this.#workspaces, part)]);
    return { ...task, env: { ...task.env, BUILD: buildPlace, SHIM: shim }, timeoutMs: candidateBuildMs };
  }

  /** Some tests run Cargo themselves. */
  #taskFor(command: readonly string[], build?: Build): Omit<Task, "timeoutMs"> {
    const env = { ...variables, CARGO: this.toolchains[0]?.executable ?? "cargo" };
    return {
      command: ["sh", join(shim, "cargo-home.sh"), ...command],
      env,
      toolchains: this.toolchains,
      readable: [shim],
      mounts: build?.mounts,
    };
  }

  async #test(files: Snapshot, binaries: readonly TestBinary[], build: Build, request: RunRequest): Promise<SuiteRun> {
    const taskOf = ({ executable, crate, env }: TestBinary): Omit<Task, "timeoutMs"> => {
      const task = this.#taskFor([executable], build);
      const name = stringAt(manifestOf(files, crate), "package", "name") ?? "";
      const libraries = `${env.LD_LIBRARY_PATH}:${this.toolchains[0]?.variables.LD_LIBRARY_PATH}`;
      return { ...task, cwd: crate, env: { ...task.env, ...env, CARGO_PKG_NAME: name, LD_LIBRARY_PATH: libraries } };
    };
    const programs = binaries.filter((binary) => hasOwnHarness(binary, files));
    const byExitCode = programs.map(async (binary): Promise<Partial<SuiteRun>> => {
      const timeoutMs = Math.min(request.timeoutMs, request.patienceMs);
      const execution = await this.#workshop.run(files, { ...taskOf(binary), timeoutMs, signal: request.signal });
      const result = resultByExitCode(
        wholeFile(`${binary.root}::main`, binary.root, "test"),
        execution,
        this.#workshop.limits,
      );
      return {
        results: [result],
        executions: [execution],
        cutShortBy: result.interruption && !request.survives(result.id) ? result : undefined,
      };
    });
    const shimmed = binaries
      .filter((binary) => !programs.includes(binary))
      .map((binary) => {
        const task = taskOf(binary);
        const places = { root: binary.root, prefix: binary.workspace === "." ? "" : `${binary.workspace}/` };
        return {
          ...task,
          name: groupAt(binary.root),
          env: { ...task.env, PATCHWARDEN_SHIM: "1" },
          encode: (asked: ShimRequest) => plainRequest(asked, places),
        };
      });
    return mergeRuns(await Promise.all([new ShimRun(this.#workshop, files, request).of(shimmed), ...byExitCode]));
  }
}

/** What decides which code runs during a build. Where some of that is the project's own, it could be in any file. */
function buildCodeOf(base: Snapshot, { target }: Workshop): string {
  const settings = [...base.paths]
    .filter((path) => /(^|\/)(Cargo\.(toml|lock)|\.cargo\/config(\.toml)?|build\.rs)$/.test(path))
    .sort();
  const runsOwnCode = settings.some(
    (path) =>
      /build\.rs$|\.cargo\//.test(path) || /^[ \t]*(build|proc[-_]macro)\s*=|"proc-macro"/m.test(base.text(path)),
  );
  return runsOwnCode ? target.digestOf(base) : sha256(settings.map((path) => path + base.text(path)).join());
}

/** A build script or a macro runs before the tests are compiled, and could rewrite them. */
function tamperingIn(build: Build, base: Build): Observation[] {
  return build.rewritten
    .filter((path) => path.endsWith(".rs") && !base.rewritten.includes(path))
    .map((detail) => ({ kind: "runner_patched", file: "The build", detail }));
}
