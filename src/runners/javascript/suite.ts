import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { once, unique } from "../../support/collections.ts";
import { foldersAbove, isWithin } from "../../support/places.ts";
import { languageOf } from "../../syntax/parse.ts";
import type { Snapshot } from "../../target/snapshot.ts";
import {
  mergeRuns,
  type Runner,
  type RunRequest,
  type Suite,
  type SuiteRun,
  type TestResult,
  wholeFile,
} from "../runner.ts";
import { type ShimProcess, ShimRun } from "../shim-process.ts";
import { shimFolder } from "../task.ts";
import type { Workshop } from "../workshop.ts";
import { builder } from "./build.ts";
import { CompiledCache, cacheFolder } from "./cache.ts";
import { installedCopies } from "./copies.ts";
import { importsNodeTest, mayHoldTests } from "./files.ts";
import type { Framework, Invocation } from "./framework.ts";
import { expanded, type Plan, planFor } from "./invocations.ts";
import { buildsFor } from "./products.ts";
import { frameworkRules, settingsOf } from "./settings.ts";
import { StartedAhead } from "./standby.ts";
import { vetBase } from "./vetting.ts";

const loadingMs = 10 * 60_000;
const otherLanguages = [
  "pyproject.toml",
  "setup.py",
  "setup.cfg",
  "pytest.ini",
  "requirements.txt",
  "go.mod",
  "Cargo.toml",
  "pom.xml",
];

/** A project in another language often has a `package.json` for a page or a plugin, which nobody has installed. */
export function isAsideFrom(base: Snapshot, workshop: Workshop, cwd: string, name: string): boolean {
  const isInstalled = [cwd, ...foldersAbove(cwd), ""].some((folder) =>
    existsSync(workshop.hostPathOf(join(folder, "node_modules", name))),
  );
  return !isInstalled && otherLanguages.some((file) => base.has(file));
}

export function runnerFor(framework: Framework): Runner {
  return {
    name: framework.name,
    language: "javascript",
    declaresTests: framework.declaresTests,
    detect(base, workshop) {
      const plan = planFor(framework, base);
      const isAside = ({ cwd }: Invocation): boolean => isAsideFrom(base, workshop, cwd, framework.name);
      return plan && !plan.invocations.every(isAside) ? suiteOf(framework, plan, base, workshop) : undefined;
    },
  };
}

function suiteOf(framework: Framework, plan: Plan, base: Snapshot, workshop: Workshop): Suite {
  const builds = buildsFor(plan, base, workshop.target);
  const build = builder(builds.commands, workshop);
  const cache = framework.caches ? new CompiledCache(workshop.target.repository.prefix) : undefined;
  const ahead = workshop.keepsWarm ? new StartedAhead(base, workshop) : undefined;
  const runnersOf = (file: string): Invocation[] =>
    plan.invocations.filter(({ cwd }) => cwd === "" || isWithin(file, cwd));

  /** `built` is `files` with what a build has made of them. */
  function start(files: Snapshot, built: Snapshot, request: RunRequest): Promise<SuiteRun> {
    const { forceFiles = false, glance } = request;
    const selection = request.selection?.files.some(isStartUp) ? undefined : request.selection;
    const copies = installedCopies(Object.keys(request.watched), files, workshop);
    const chosen = selection ? unique(selection.files.flatMap(runnersOf)) : plan.invocations;
    const processes = chosen.map((invocation): ShimProcess => {
      const shim = {
        ...processFor(framework, invocation, built, forceFiles, workshop),
        extras: { root: relative(invocation.cwd, "") || ".", copies, forceFiles, cache: cacheFolder },
        // A run that a verdict rests on compiles everything afresh.
        overlay: selection && cache?.layer,
      };
      const harvest = files.changedSince(base).length === 0 && !glance ? cache?.harvest.bind(cache) : undefined;
      // A build makes other files for each candidate, so no process could be started ahead over them.
      const canWait = glance && built === files && !loadsFirst(invocation);
      return { ...shim, harvest, standby: canWait ? ahead?.standbyFor(shim) : undefined };
    });
    return new ShimRun(workshop, built, { ...request, selection }).of(processes);
  }

  /** Loads the base's test files without the build's output, and runs none of their tests. */
  const needsBuild = once(async (): Promise<boolean> => {
    if (builds.unlessUnused.length === 0) return builds.commands.length > 0;
    const unbuilt = builds.unlessUnused.reduce((files, folder) => files.without(folder), base);
    const selection = { files: [...base.paths].filter(mayHoldTests), tests: { units: [], families: [] } };
    const fails = ({ outcome }: TestResult): boolean => outcome === "failed";
    const request = { watched: {}, harness: [], timeoutMs: loadingMs, patienceMs: loadingMs, survives: () => false };
    return (await start(unbuilt, unbuilt, { ...request, selection, stopsAt: fails })).results.some(fails);
  });

  return {
    name: framework.name,
    environment: workshop.node().description,
    rules: frameworkRules(framework, plan, base),
    toolchains: [workshop.node()],
    isolatesFiles: framework.isolatesFiles(settingsOf(framework, plan, base).join("\n")),
    owns: (file) =>
      isStartUp(file) ||
      (languageOf(file) === "javascript" && !importsNodeTest(base.text(file)) && runnersOf(file).length > 0),
    async run(files, request) {
      const { built, step } = (await needsBuild()) ? await build(files, request.timeoutMs) : { built: files, step: {} };
      return mergeRuns([step, await start(files, built, request)]);
    },
    vetBase: (run) => vetBase(run, framework, base),
  };
}

/** A runner's start-up stands before every file, so to select it is to select them all. */
function isStartUp(file: string): boolean {
  return file === "" || file.endsWith("package.json");
}

function processFor(
  framework: Framework,
  invocation: Invocation,
  files: Snapshot,
  isForced: boolean,
  workshop: Workshop,
): ShimProcess {
  const { cwd, env, flags, program } = invocation;
  const [shim, node] = [shimFolder(framework.name), workshop.node()];
  const manifest = cwd && `${cwd}/package.json`;
  const args = expanded(invocation, files);
  // The script's own choice of files would leave the forced ones out.
  const options = args.filter((arg, at) => arg.startsWith("-") || /^-[^=]*$/.test(args[at - 1] ?? ""));
  return {
    name: wholeFile(manifest ? `${manifest}::${framework.name}` : framework.name, manifest, "group"),
    command: [
      node.executable,
      "--require",
      join(shim, "preload.cjs"),
      ...flags,
      program,
      ...(isForced && !framework.needsFiles ? options : args),
    ],
    cwd,
    env: { npm_lifecycle_event: "test", ...env },
    toolchains: [node],
    readable: [shim, shimFolder("javascript")],
  };
}

/** Such modules would be loaded before the shim, and so before a waiting process has its candidate. */
function loadsFirst({ env }: Invocation): boolean {
  return /(^|\s)(-r|--require)\b/.test(env.NODE_OPTIONS ?? "");
}
