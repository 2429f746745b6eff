import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { SetupError } from "../../support/errors.ts";
import { foldersAbove, isWithin } from "../../support/places.ts";
import { firstLine } from "../../support/text.ts";
import { languageOf } from "../../syntax/parse.ts";
import type { Snapshot } from "../../target/snapshot.ts";
import { mergeRuns, type Runner, type RunRequest, type Suite, type SuiteRun, wholeFile } from "../runner.ts";
import { type ShimProcess, ShimRun } from "../shim-process.ts";
import { shimFolder, type Workshop } from "../workshop.ts";
import { builder } from "./build.ts";
import { CompiledCache, cacheFolder } from "./cache.ts";
import { installedCopies } from "./copies.ts";
import { importsNodeTest } from "./files.ts";
import type { Framework, Invocation } from "./framework.ts";
import { expanded, type Plan, planFor, positionOf } from "./invocations.ts";
import { buildsFor } from "./products.ts";
import { frameworkRules, settingsOf } from "./settings.ts";
import { StartedAhead } from "./standby.ts";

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
  const names = [...framework.packages, ...(framework.aliases ?? [])];
  const builds = buildsFor(plan, base, ({ words }) => positionOf(words, (program) => names.includes(program)) >= 0);
  const build = builder(builds, workshop);
  const cache = framework.caches ? new CompiledCache(workshop.target.repository.prefix) : undefined;
  // A build makes other files for each candidate, so no process could be started ahead over them.
  const ahead = workshop.keepsWarm && builds.length === 0 ? new StartedAhead(base, workshop) : undefined;
  const runnersOf = (file: string): Invocation[] =>
    plan.invocations.filter(({ cwd }) => cwd === "" || isWithin(file, cwd));

  async function run(files: Snapshot, request: RunRequest): Promise<SuiteRun> {
    const { built, step } = await build(files, request.timeoutMs);
    const { selection, forceFiles, glance } = request;
    const copies = installedCopies(Object.keys(request.watched), files, workshop);
    // The start-up stands before every file, so to select it is to select them all.
    const isWhole = !selection || selection.files.some((file) => file === "" || file.endsWith("package.json"));
    const chosen = isWhole ? plan.invocations : [...new Set(selection.files.flatMap(runnersOf))];
    const processes = chosen.map((invocation): ShimProcess => {
      const shim = {
        ...processFor(framework, invocation, built, forceFiles === true, workshop),
        extras: { root: relative(invocation.cwd, "") || ".", copies, forceFiles, cache: cacheFolder },
        // A run that a verdict rests on compiles everything afresh.
        overlay: selection && cache?.layer,
      };
      const harvest = files.changedSince(base).length === 0 && !glance ? cache?.harvest.bind(cache) : undefined;
      return { ...shim, harvest, standby: glance ? ahead?.standbyFor(shim) : undefined };
    });
    const narrowed = { ...request, selection: isWhole ? undefined : selection };
    return mergeRuns([step, await new ShimRun(workshop, built, narrowed).of(processes)]);
  }

  return {
    name: framework.name,
    environment: workshop.node().description,
    rules: frameworkRules(framework, plan, base),
    toolchains: [workshop.node()],
    isolatesFiles: framework.isolatesFiles(settingsOf(framework, plan, base).join("\n")),
    owns: (file) =>
      file === "" ||
      file.endsWith("package.json") ||
      (languageOf(file) !== "python" && !importsNodeTest(base.text(file)) && runnersOf(file).length > 0),
    run,
    vetBase: refuseIfUnfollowed,
  };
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
      ...(isForced && framework.name !== "mocha" ? options : args),
    ],
    cwd,
    env: { npm_lifecycle_event: "test", ...env },
    toolchains: [node],
    readable: [shim, shimFolder("javascript")],
  };
}

function refuseIfUnfollowed({ results }: SuiteRun): void {
  const refusal = results.find(({ kind, message }) => kind === "group" && message.startsWith("patchwarden cannot"));
  if (!refusal) return;
  throw new SetupError(
    "runner_unavailable",
    `${firstLine(refusal.message)}. Give the command that runs the tests with --test-cmd.`,
  );
}
