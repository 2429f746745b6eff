import { join, relative } from "node:path";
import { imageProgram } from "../../environment/image.ts";
import { once } from "../../support/collections.ts";
import type { Snapshot } from "../../target/snapshot.ts";
import { builder } from "../javascript/build.ts";
import { installedCopies } from "../javascript/copies.ts";
import { importsNodeTest, isTestByName } from "../javascript/files.ts";
import { StartedAhead } from "../javascript/standby.ts";
import type { Selection } from "../protocol.ts";
import { mergeRuns, type Runner, type RunRequest, type SuiteRun, type TestResult, wholeFile } from "../runner.ts";
import { type ShimProcess, ShimRun } from "../shim-process.ts";
import { shimFolder } from "../task.ts";
import type { Workshop } from "../workshop.ts";
import { type Invocation, type Plan, planTests } from "./plan.ts";
import { nodeTestRules } from "./rules.ts";

export const nodeTestRunner: Runner = {
  name: "node:test",
  language: "javascript",
  declaresTests: importsNodeTest,
  detect(base, workshop) {
    const plan = planTests(base);
    if (!plan) return undefined;
    if (workshop.image) imageProgram(workshop.image, "node");
    // A build makes other files for each candidate, so no process could be started ahead over them.
    const ahead = workshop.keepsWarm && plan.builds.length === 0 ? new StartedAhead(base, workshop) : undefined;
    const assign = assigner(plan, base);
    const build = builder(plan.builds, workshop);
    return {
      name: "node:test",
      environment: workshop.node().description,
      rules: nodeTestRules(base, plan),
      toolchains: [workshop.node()],
      isolatesFiles: true,
      run: (files, request) => runPlan({ plan, assign, build, ahead, workshop }, files, request),
    };
  },
};

interface Setting {
  readonly plan: Plan;
  readonly assign: (files: Snapshot) => ReadonlyMap<string, Invocation>;
  readonly build: ReturnType<typeof builder>;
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
  { plan, assign, build, ahead, workshop }: Setting,
  files: Snapshot,
  request: RunRequest,
): Promise<SuiteRun> {
  const { built, step } = await build(files, request.timeoutMs);
  const copies = installedCopies(Object.keys(request.watched), files, workshop);
  const chosen = request.selection?.files;
  const assigned = assign(built);
  const selectionIn = divided(request.selection);
  const processes = (chosen ?? [...assigned.keys()]).flatMap((file) => {
    const invocation = assigned.get(file) ?? (request.forceFiles ? plan.invocations[0] : undefined);
    const shim = invocation && processFor(file, invocation, { copies, selection: selectionIn(file) }, workshop);
    // Starting ahead saves waiting and no work, so it is kept for the runs that come by the hundred.
    return shim ? [{ ...shim, standby: request.glance ? ahead?.standbyFor(shim) : undefined }] : [];
  });
  const run = await new ShimRun(workshop, built, request).of(processes);
  return mergeRuns([step, { ...run, results: withScriptsAsTests(run.results, request) }]);
}

/** Each file's own share, so that a thousand processes do not each read the whole selection. */
function divided(selection: Selection | undefined): (file: string) => Selection | undefined {
  const fileOf = (id: string): string | undefined => id.split(":", 1)[0];
  const { tests, until } = selection ?? {};
  const [units, families, last] = [tests?.units, tests?.families, until].map((ids = []) => Map.groupBy(ids, fileOf));
  return (file) =>
    selection && {
      files: [file],
      tests: tests && { units: units?.get(fileOf(file)) ?? [], families: families?.get(fileOf(file)) ?? [] },
      until: until && (last?.get(fileOf(file)) ?? until),
    };
}

function processFor(file: string, { cwd, env, flags }: Invocation, extras: object, workshop: Workshop): ShimProcess {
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
    readable: [shim, shimFolder("javascript")],
    extras: { root: relative(cwd, "") || ".", file, ...extras },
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
