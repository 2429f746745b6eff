import { onTestFinished } from "vitest";
import { detectSuite } from "../../src/runners/detect.ts";
import { Workshop } from "../../src/runners/workshop.ts";
import { bubblewrapSandbox } from "../../src/sandbox/bubblewrap.ts";
import { defaultLimits } from "../../src/sandbox/open.ts";
import { Scratch } from "../../src/support/scratch.ts";
import { Target } from "../../src/target/target.ts";
import { linkRunners } from "../support/javascript.ts";
import { folderWith } from "../support/project.ts";

export function snapshotOf(files) {
  return targetOf(files).workingTree;
}

function targetOf(files, runners) {
  const scratch = new Scratch();
  onTestFinished(() => void scratch.remove());
  const project = folderWith(files);
  if (runners) linkRunners(project, runners);
  return new Target(project, scratch);
}

/** One real run of a project's suite, as the base gets it. */
export async function runSuite(files, { python, limits, runners, ...request } = {}) {
  const target = targetOf(files, runners);
  const workshop = new Workshop({
    target,
    python,
    sandbox: bubblewrapSandbox(),
    limits: { ...defaultLimits, ...limits },
    concealed: [],
    signal: new AbortController().signal,
  });
  onTestFinished(async () => void (await workshop.close()));
  const suite = detectSuite(target.workingTree, workshop);
  const defaults = { watched: {}, harness: [], timeoutMs: 60_000, patienceMs: 60_000, survives: () => true };
  const run = await suite.run(target.workingTree, { ...defaults, ...request });
  suite.vetBase?.(run);
  const shown = run.results.filter(({ kind, outcome }) => kind === "test" || outcome !== "passed");
  return {
    ...run,
    outcomes: Object.fromEntries(shown.map(({ id, outcome, interruption }) => [id, interruption ?? outcome])),
  };
}
