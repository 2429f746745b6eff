import { realpathSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { ensureJavaScriptRunners } from "../scripts/parts/javascript.ts";
import { ensureMaven } from "../scripts/parts/maven.ts";
import { succeeds } from "../scripts/setup.ts";
import { removeFolder } from "../src/support/scratch.ts";
import type { dialects } from "./dialects.ts";
import { type Made, madeProject } from "./made.ts";
import { expect, type Row } from "./measure.ts";
import { refusals } from "./race.ts";
import { copyAndRun, workers } from "./subject.ts";

type Part = (python: string) => Promise<Row[]>;

/** The rate of refusals under each runner but pytest and node:test, which have targets of their own. */
export const runnerParts: Readonly<Record<string, Part>> = {
  vitest: partFor("Vitest", linkPackages),
  jest: partFor("Jest", linkPackages),
  mocha: partFor("Mocha", linkPackages),
  tape: partFor("tape", linkPackages),
  go: partFor("Go"),
  cargo: partFor("Cargo"),
  maven: partFor("Maven", fetchSurefire),
  async command(python) {
    const flags = ["--test-cmd", "python -m pytest -q --junitxml out.xml", "--junit", "out.xml"];
    return [await rateOf("the pytest project under `--test-cmd`", { ...madeProject("pytest", python), flags }, python)];
  },
};

/** A runner's own start is nearly all of an instant suite, so the same project is also measured with slower tests. */
function partFor(runner: keyof typeof dialects, equip = async (_project: string): Promise<void> => {}): Part {
  return async (python) => {
    const rateWith = async (isSlow: boolean): Promise<Row> => {
      const subject = madeProject(runner, python, { isSlow });
      await equip(subject.project);
      return await rateOf(`20-test ${runner} project`, subject, python);
    };
    const [instant, slow] = [await rateWith(false), await rateWith(true)];
    return [{ ...instant, measured: `${instant.measured}; ${slow.measured.split(";")[0]} if a test takes 0.1 s` }];
  };
}

/** A link, so that the baseline's copy costs next to nothing. */
async function linkPackages(project: string): Promise<void> {
  const installed = await ensureJavaScriptRunners();
  if (!installed) throw new Error("Could not install the JavaScript runners.");
  symlinkSync(realpathSync(join(installed, "newest/node_modules")), join(project, "node_modules"));
}

/** Surefire downloads a part of itself when it first meets a test, and the baseline has no network. */
async function fetchSurefire(cwd: string): Promise<void> {
  if (!(await ensureMaven())) throw new Error("Could not set up Maven.");
  await succeeds("mvn", ["--batch-mode", "test", "-Dtest=Prices0Test#total_0"], { cwd });
  removeFolder(join(cwd, "target"));
}

async function rateOf(name: string, subject: Made, python: string): Promise<Row> {
  // This also fills the caches that a user would have, such as Go's of its standard library.
  expect("The plain run's exit code", await copyAndRun(subject, subject.fixedSource), 0);
  return await refusals(subject, python, { name, target: "3x", candidates: 40, sampled: 3 * workers });
}
