import { join } from "node:path";
import { remembered } from "../../support/collections.ts";
import { SetupError } from "../../support/errors.ts";
import { mebibyte } from "../../support/units.ts";
import type { Snapshot } from "../../target/snapshot.ts";
import type { Observation } from "../protocol.ts";
import { mergeRuns, type RunRequest, type SuiteRun, wholeFile } from "../runner.ts";
import { type ShimProcess, ShimRun } from "../shim-process.ts";
import { type Build, layerOf, ownFolder, type Tools } from "./build.ts";
import { MavenBuilds } from "./builds.ts";
import { briefJvm, type Contents } from "./compiler.ts";
import { forkOf } from "./forks.ts";
import { canaryFor, type Framework, frameworkOn } from "./frameworks.ts";
import type { TestExecution } from "./plan.ts";
import { frameworkPackage } from "./rules.ts";

/** Java can open a pipe by its name, but not the socket that a sandbox gives as descriptor 3. */
const relay =
  'exec 6>&1; exit "$({ { java -Duser.home="$HOME" "$@" 3>&1 >&6 5>&- 6>&-; echo $? >&5; } | cat >&3; } 5>&1)"';

interface Launcher {
  readonly classes: Contents;
  readonly canary: string | undefined;
}

/** Builds with Maven, and then runs each execution of Surefire in a JVM that has our shim in Surefire's place. */
export class MavenRuns {
  readonly #tools: Tools;
  readonly #builds: MavenBuilds;
  readonly #reported = new WeakSet<Build["execution"]>();
  readonly #launcherFor = remembered((key: string) => this.#compileLauncher(JSON.parse(key)));

  constructor(base: Snapshot, tools: Tools) {
    this.#tools = tools;
    this.#builds = new MavenBuilds(base, tools);
  }

  async run(files: Snapshot, request: RunRequest): Promise<SuiteRun> {
    const build = await this.#builds.for(files, request);
    const isNews = !this.#reported.has(build.execution) || !(request.selection || request.glance);
    this.#reported.add(build.execution);
    const step = {
      results: build.results,
      executions: isNews ? [build.execution] : [],
      observations: impostorsIn(build),
    };
    const cutShortBy = build.results.find(({ id, interruption }) => interruption && !request.survives(id));
    if (cutShortBy) return mergeRuns([{ ...step, cutShortBy }]);
    const processes = await Promise.all(
      (build.plan?.executions ?? []).map((execution) => this.#processesFor(execution, files, build, request)),
    );
    return mergeRuns([step, await new ShimRun(this.#tools.workshop, files, request).of(processes.flat())]);
  }

  async #processesFor(
    execution: TestExecution,
    files: Snapshot,
    build: Build,
    request: RunRequest,
  ): Promise<ShimProcess[]> {
    const { jdk, maven, workshop } = this.#tools;
    const { selection, forceFiles, glance } = request;
    const { folder } = workshop.target;
    const { settings } = execution;
    const fork = forkOf(execution, files, build, { folder, forced: (forceFiles && selection?.files) || [] });
    const fileOf = (name: string): string => fork.files[name.replace(/\$.*/, "")] ?? fork.pom;
    const classes = fork.classes.filter((name) => selection?.files.includes(fileOf(name)) ?? true);
    // A TestNG suite file has no classes of its own to select by.
    const suiteFiles = selection ? [] : settings.suiteXmlFiles;
    if (classes.length + suiteFiles.length === 0) return [];
    const framework = frameworkOn(fork.classPath, maven.repository);
    if (!framework) throw unsupported(fork.pom);

    const classPath = [...fork.classPath, ...framework.jars];
    const jars = classPath.filter((path) => /\/(junit|testng|opentest4j|apiguardian)[^/]*\.jar$/.test(path));
    const launcher = await this.#launcherFor(JSON.stringify({ ...framework, jars }));
    const properties = Object.entries({ localRepository: maven.repository, ...fork.properties });
    const command = [
      ...["/bin/sh", "-c", relay, "sh", `-Xmx${Math.ceil(workshop.limits.memoryBytes / mebibyte / 2)}m`],
      ...(selection?.tests || glance ? briefJvm : ["-XX:-UsePerfData"]),
      ...[...fork.flags, "-cp", [join(folder, ownFolder), ...classPath].join(":"), "patchwarden.Session"],
      ...properties.map(([name, value]) => `${name}=${value}`),
    ];
    const listOf = (text = ""): string[] =>
      text
        .split(",")
        .map((group) => group.trim())
        .filter(Boolean);
    const extras = {
      ...{ driver: framework.driver, pom: fork.pom, files: fork.files, canary: glance ? undefined : launcher.canary },
      ...{ groups: listOf(settings.groups), excludedGroups: listOf(settings.excludedGroups) },
      units: selection?.tests && [...selection.tests.units, ...selection.tests.families],
      suiteFiles: suiteFiles.map((path) => path.replace(`${join(folder, fork.cwd)}/`, "")),
      configurationParameters: settings.properties.configurationParameters ?? "",
    };
    const shim = {
      ...{ command, cwd: fork.cwd, env: fork.env, toolchains: [jdk, maven] },
      name: wholeFile(`${fork.pom}::${execution.id}`, fork.pom, "group"),
      overlay: new Map([...build.products, ...layerOf(launcher.classes, ownFolder)]),
    };
    const isApart =
      (!settings.reuseForks || /^(always|pertest)$/.test(settings.forkMode ?? "")) && suiteFiles.length === 0;
    const shares = isApart ? classes.map((name) => [name]) : [classes];
    return shares.map((share) => ({ ...shim, extras: { ...extras, classes: share } }));
  }

  async #compileLauncher({ driver, dialect, jars }: Framework): Promise<Launcher> {
    const canary = dialect && canaryFor(dialect);
    const more = new Map(canary ? [[`${canary.name}.java`, Buffer.from(canary.source)]] : []);
    const classes = await this.#tools.compiler.compileShim(["Session", "TestName", "Json", driver], jars, more);
    return { classes, canary: canary?.name };
  }
}

/** The project's classes come first on the class path, whatever their source files are called. */
function impostorsIn({ products }: Build): Observation[] {
  return [...products.keys()].flatMap((file): Observation[] => {
    const name = /\/(?:test-)?classes\/([^$]+)\.class$/.exec(file)?.[1]?.replaceAll("/", ".") ?? "";
    return frameworkPackage.test(name) ? [{ kind: "runner_patched", file, detail: name }] : [];
  });
}

function unsupported(pom: string): SetupError {
  return new SetupError(
    "runner_unavailable",
    `The tests of ${pom} use none of JUnit 4, JUnit 5 and TestNG. Run them with --test-cmd "mvn -o test" --junit "**/surefire-reports/*.xml".`,
  );
}
