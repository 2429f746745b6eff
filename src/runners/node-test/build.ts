import { join } from "node:path";
import type { Workspace } from "../../sandbox/sandbox.ts";
import { readState } from "../../target/disk.ts";
import type { Snapshot } from "../../target/snapshot.ts";
import { surveyFolder } from "../../target/survey.ts";
import { resultByExitCode } from "../interruptions.ts";
import { type SuiteRun, wholeFile } from "../runner.ts";
import type { Workshop } from "../workshop.ts";
import { type Command, shellLine } from "./scripts.ts";

/** Runs the test script's build steps, since a stale `dist/` would otherwise be tested in the candidate's place. */
export async function build(
  commands: readonly Command[],
  files: Snapshot,
  workshop: Workshop,
  timeoutMs: number,
): Promise<{ built: Snapshot; steps: Partial<SuiteRun>[] }> {
  const { prefix } = workshop.target.repository;
  const steps: Partial<SuiteRun>[] = [];
  let built = files;
  const harvest = ({ written }: Workspace): void => {
    const products = surveyFolder(written).files.filter((path) => path.startsWith(prefix));
    built = built.with(
      products.map((path) => ({ path: path.slice(prefix.length), after: readState(join(written, path)) })),
    );
  };
  for (const command of commands) {
    const line = shellLine(command);
    const { cwd, env } = command;
    const task = { command: ["/bin/sh", "-c", line], cwd, env, toolchains: [workshop.node()], timeoutMs, harvest };
    const execution = await workshop.run(built, task);
    const name = wholeFile(`${join(cwd, "package.json")}::${line}`, join(cwd, "package.json"), "group");
    steps.push({ results: [resultByExitCode(name, execution, workshop.limits)], executions: [execution] });
  }
  return { built, steps };
}
