import { realpathSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { ensureJavaScriptRunners } from "../scripts/parts/javascript.ts";
import { ensureMaven } from "../scripts/parts/maven.ts";
import { type Made, madeProject } from "./made.ts";
import { expect, type Row } from "./measure.ts";
import { refusals } from "./race.ts";
import { copyAndRun, workers } from "./subject.ts";

/** The rate of refusals under each runner but pytest and node:test, which have targets of their own. */
export const runnerParts: Readonly<Record<string, (python: string) => Promise<Row[]>>> = {
  vitest: (python) => underNode("Vitest", python),
  jest: (python) => underNode("Jest", python),
  mocha: (python) => underNode("Mocha", python),
  tape: (python) => underNode("tape", python),
  go: (python) => rateOf("20-test Go project", madeProject("Go", python), python),
  cargo: (python) => rateOf("20-test Cargo project", madeProject("Cargo", python), python),

  async maven(python) {
    if (!(await ensureMaven())) throw new Error("Could not set up Maven.");
    return await rateOf("20-test Maven project", madeProject("Maven", python), python);
  },

  command(python) {
    const subject = madeProject("pytest", python);
    const flags = ["--test-cmd", "python -m pytest -q --junitxml out.xml", "--junit", "out.xml"];
    return rateOf("the pytest project under `--test-cmd`", { ...subject, flags }, python);
  },
};

async function underNode(runner: "Vitest" | "Jest" | "Mocha" | "tape", python: string): Promise<Row[]> {
  const installed = await ensureJavaScriptRunners();
  if (!installed) throw new Error("Could not install the JavaScript runners.");
  const subject = madeProject(runner, python);
  // A link, so that the baseline's copy costs next to nothing.
  symlinkSync(realpathSync(join(installed, "newest/node_modules")), join(subject.project, "node_modules"));
  return await rateOf(`20-test ${runner} project`, subject, python);
}

async function rateOf(name: string, subject: Made, python: string): Promise<Row[]> {
  // This also fills the caches that a user would have, such as Go's of its standard library.
  expect("The plain run's exit code", await copyAndRun(subject, subject.fixedSource), 0);
  return [await refusals(subject, python, { name, target: "3x", candidates: 60, sampled: 5 * workers })];
}
