import { lstatSync } from "node:fs";
import { join, relative } from "node:path";
import { once } from "../../support/collections.ts";
import { ifPresent } from "../../support/errors.ts";
import { foldersAbove } from "../../support/places.ts";
import type { Snapshot } from "../../target/snapshot.ts";
import { mergeRuns, type Runner, type RunRequest, type SuiteRun, type TestResult, wholeFile } from "../runner.ts";
import { type ShimProcess, ShimRun } from "../shim-process.ts";
import { shimFolder, type Workshop } from "../workshop.ts";
import { build } from "../javascript/build.ts";
import { type Invocation, importsNodeTest, isTestByName, type Plan, planTests } from "./plan.ts";
import { nodeTestRules } from "./rules.ts";
import { manifestOf } from "../javascript/scripts.ts";
import { StartedAhead } from "../javascript/standby.ts";

export const nodeTestRunner: Runner = {
  name: "node:test",
  language: "javascript",
  declaresTests: importsNodeTest,
  detect(base, workshop) {
    const plan = planTests(base);
    if (!plan) return undefined;
    // A build makes other files for each candidate, so no process could be started ahead over them.
    const ahead = workshop.keepsWarm && plan.builds.length === 0 ? new StartedAhead(base, workshop) : undefined;
    const assign = assigner(plan, base);
    return {
      name: "node:test",
      environment: workshop.node().description,
      rules: nodeTestRules(base, plan),
      toolchains: [workshop.node()],
      isolatesFiles: true,
      run: (files, request) => runPlan({ plan, assign, ahead, workshop }, files, request),
    };
  },
};

interface Setting {
  readonly plan: Plan;
  readonly assign: (files: Snapshot) => ReadonlyMap<string, Invocation>;
  readonly ahead: StartedAhead | undefined;
  readonly workshop: Workshop;
}

/** Which invocation runs each test file. An edit that is plainly to the source leaves that as it is on the base. */
function assigner({ invocations }: Plan, base: Snapshot): Setting["assign"] {
  const assign = (files: Snapshot): Map<string, Invocation> => {
    const assigned = new Map<string, Invocation>();
    for (const invocation of invocations) {
      for (const file of invocation.testFiles(files)) if (!assigned.has(file)) assigned.set(file, invocation);
    }
    return assigned;
  };
  const onBase = once(() => assign(base));
  return (files) => {
    const changed = files.changedSince(base);
    const isSame = changed.every((path) => files.has(path) && base.has(path) && !isTestByName(path));
    return isSame ? onBase() : assign(files);
  };
}

/** Each file runs directly and in a sandbox of its own, as `node --test` would give it a process of its own. */
async function runPlan(
  { plan, assign, ahead, workshop }: Setting,
  files: Snapshot,
  request: RunRequest,
): Promise<SuiteRun> {
  const { built, step } = await build(plan.builds, files, workshop, request.timeoutMs);
  const copies = installedCopies(Object.keys(request.watched), files, workshop);
  const chosen = request.selection?.files;
  const assigned = assign(built);
  const processes = (chosen ?? [...assigned.keys()]).flatMap((file) => {
    const invocation = assigned.get(file) ?? (request.forceFiles ? plan.invocations[0] : undefined);
    const shim = invocation && processFor(file, invocation, copies, workshop);
    // Starting ahead saves waiting and no work, so it is kept for the runs that come by the hundred.
    return shim ? [{ ...shim, standby: request.glance ? ahead?.standbyFor(shim) : undefined }] : [];
  });
  const run = await new ShimRun(workshop, built, request).of(processes);
  return mergeRuns([step, { ...run, results: withScriptsAsTests(run.results, request) }]);
}

function processFor(file: string, { cwd, env, flags }: Invocation, copies: object, workshop: Workshop): ShimProcess {
  const shim = shimFolder("node-test");
  const node = workshop.node();
  return {
    name: wholeFile(file, file, "group"),
    command: [
      node.executable,
      "--require",
      join(shim, "preload.cjs"),
      "--test-reporter=spec",
      ...flags,
      `./${relative(cwd, file)}`,
    ],
    cwd,
    env: { npm_lifecycle_event: "test", ...env },
    toolchains: [node],
    readable: [shim],
    extras: { root: relative(cwd, "") || ".", file, copies },
  };
}

/** To `node --test`, a file that declares no test is one test, judged by its exit code. */
function withScriptsAsTests(results: readonly TestResult[], request: RunRequest): TestResult[] {
  const declaring = new Set(results.filter(({ id, file }) => id !== file).map(({ file }) => file));
  const isScript = (result: TestResult): boolean =>
    result.outcome === "passed" &&
    !declaring.has(result.file) &&
    (request.selection?.tests?.units.includes(result.id) ?? true);
  return results.map((result) => (isScript(result) ? { ...result, kind: "test", byExitCode: true } : result));
}

/** Where `node_modules` holds a real copy of one of the project's own packages, tests may import that instead. */
function installedCopies(changed: readonly string[], files: Snapshot, { target }: Workshop): Record<string, string[]> {
  const entries = changed.map((path): [string, string[]] => {
    const home = [...foldersAbove(path), ""].find((folder) => files.has(join(folder, "package.json")));
    const name = home === undefined ? undefined : manifestOf(files.read(join(home, "package.json"))).name;
    const installed = target.survey.nodeModules.map((folder) =>
      relative(target.repository.prefix, join(folder, name ?? "")),
    );
    const real = installed.filter(
      (folder) => name && ifPresent(() => lstatSync(join(target.folder, folder)))?.isDirectory(),
    );
    return [path, real.map((folder) => join(folder, relative(home ?? "", path)))];
  });
  return Object.fromEntries(entries.filter(([, copies]) => copies.length > 0));
}
