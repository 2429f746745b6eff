import { readdirSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { borrowedRepository, type Jdk, type Maven } from "../../environment/java.ts";
import { type FileState, sameState } from "../../patch/change.ts";
import type { Execution, Layer, Workspace } from "../../sandbox/sandbox.ts";
import { isWithin } from "../../support/places.ts";
import { readState } from "../../target/disk.ts";
import { type Snapshot, textOf } from "../../target/snapshot.ts";
import { surveyFolder } from "../../target/survey.ts";
import { buildFailure } from "../builds/failure.ts";
import { resultByExitCode } from "../interruptions.ts";
import { type RunRequest, type TestResult, wholeFile } from "../runner.ts";
import { runTimed } from "../timed.ts";
import type { Workshop } from "../workshop.ts";
import { briefJvm, type Contents, type WarmCompiler } from "./compiler.ts";
import { type Plan, parsePlan } from "./plan.ts";
import { pomsOf } from "./pom.ts";

/** Where the shim's own files lie in a sandbox, below the project's folder. */
export const ownFolder = ".patchwarden-maven";

export interface Build {
  /** What to lay over the files that were built: old products go, and the new ones come. */
  readonly products: Layer;
  readonly plan: Plan | undefined;
  /** A group for each module. */
  readonly results: readonly TestResult[];
  readonly execution: Execution;
}

export interface Tools {
  readonly jdk: Jdk;
  readonly maven: Maven;
  readonly compiler: WarmCompiler;
  readonly workshop: Workshop;
}

/** The files of a Maven extension that has one class of the shim in each of these roles. */
export async function extensionOf(
  name: string,
  roles: readonly string[],
  { maven, compiler }: Pick<Tools, "maven" | "compiler">,
): Promise<Contents> {
  const lib = join(maven.home, "lib");
  const jars = readdirSync(lib).flatMap((file) => (file.endsWith(".jar") ? [join(lib, file)] : []));
  return new Map([
    ...(await compiler.compileShim([name, "Plugins", "Json"], jars)),
    ["META-INF/plexus/components.xml", Buffer.from(componentsOf(name, roles))],
    ["settings.xml", Buffer.from("<settings/>")],
  ]);
}

export function componentsOf(name: string, roles: readonly string[]): string {
  const components = roles.map(
    (role) =>
      `<component><role>org.apache.maven.${role}</role><role-hint>patchwarden</role-hint><implementation>patchwarden.${name}</implementation></component>`,
  );
  return `<component-set><components>${components.join("")}</components></component-set>`;
}

export function layerOf(contents: Contents, folder: string): [string, FileState][] {
  return [...contents].map(([path, content]) => [join(folder, path), { content, mode: "file" }]);
}

/** `mvn test`, offline and from nothing, up to the point where Surefire would start the tests. */
export async function buildWithMaven(
  files: Snapshot,
  extension: Contents,
  timing: Pick<RunRequest, "timeoutMs" | "retimed">,
  { jdk, maven, workshop }: Tools,
): Promise<Build> {
  const { folder, repository } = workshop.target;
  const own = join(folder, ownFolder);
  const cleared = pomsOf(files).map((pom) => join(dirname(pom), "target"));
  const products = new Map<string, FileState | undefined>(cleared.map((path) => [path, undefined]));
  let plan: Plan | undefined;
  const harvest = ({ written }: Workspace): void => {
    const made = surveyFolder(written).files.filter((path) => path.startsWith(repository.prefix));
    for (const path of made.map((fromTop) => fromTop.slice(repository.prefix.length))) {
      const state = readState(join(written, repository.prefix, path));
      if (path === `${ownFolder}/plan.json`) plan = parsePlan(textOf(state), folder);
      else if (cleared.some((top) => isWithin(path, top))) products.set(path, state);
      else if (!isWithin(path, ownFolder) && !sameState(state, files.read(path))) products.set(path, state);
    }
  };
  const settings = join(own, "settings.xml");
  const task = {
    command: [
      ...[maven.executable, "--offline", "--batch-mode", "--quiet", "--fail-at-end", "-s", settings, "-gs", settings],
      ...[
        `-Dmaven.ext.class.path=${own}`,
        `-Dpatchwarden.plan=${own}/plan.json`,
        `-Dmaven.repo.local=${maven.repository}`,
      ],
      "test",
    ],
    env: { MAVEN_OPTS: [...briefJvm, ...borrowedRepository].join(" ") },
    toolchains: [jdk, maven],
    overlay: new Map([...products, ...layerOf(extension, ownFolder)]),
    harvest,
  };
  const execution = await runTimed(timing, (limits) => workshop.run(files, { ...task, ...limits }));
  return { products, plan, execution, results: resultsOf(plan, execution, workshop) };
}

/** A module's id is its folder, so that it stands over its tests. `maven` stands over all. */
export function moduleResult(module: string, failure: string | undefined): TestResult {
  const name = module === "" ? wholeFile("maven", "", "group") : wholeFile(module, join(module, "pom.xml"), "group");
  if (failure === undefined) return { ...name, outcome: "passed", message: "", durationMs: 0 };
  return buildFailure(name, failure.replace(/^Failed to execute goal .*?: (Compilation failure:?\s*)+/, ""));
}

function resultsOf(plan: Plan | undefined, execution: Execution, { limits, target }: Workshop): TestResult[] {
  const whole = resultByExitCode(wholeFile("maven", "", "group"), execution, limits);
  if (whole.interruption) return [whole];
  const modules = new Map(plan?.modules.map(({ folder, failure }) => [relative(target.folder, folder), failure]));
  if ((!plan || whole.outcome === "failed") && ![...modules.values()].some(Boolean)) {
    const errors = execution.log
      .match(/(?<=^\S*\[(ERROR|FATAL)\] +)\S.*/gm)
      ?.filter((line) => !/^(The build could not read|Some problems)/.test(line));
    modules.set("", errors?.join("\n") ?? (whole.message || "Maven did not say what it built"));
  }
  return [...new Map([["", undefined], ...modules])].map(([module, failure]) =>
    moduleResult(module, failure?.replaceAll(`${target.folder}/`, "")),
  );
}
