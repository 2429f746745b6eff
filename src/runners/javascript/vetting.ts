import { basename } from "node:path";
import { SetupError } from "../../support/errors.ts";
import { firstLine, shorten } from "../../support/text.ts";
import { languageOf } from "../../syntax/parse.ts";
import type { Snapshot } from "../../target/snapshot.ts";
import type { SuiteRun } from "../runner.ts";
import type { Framework } from "./framework.ts";

/** Throws where the base's run shows a fault that no patch to the source could mend. */
export function vetBase({ results, executions }: SuiteRun, framework: Framework, base: Snapshot): void {
  const failures = results.filter(({ kind, outcome }) => kind === "group" && outcome === "failed");
  const refusal = failures.find(({ message }) => message.startsWith("patchwarden cannot"));
  if (refusal) {
    const message = `${firstLine(refusal.message)}. Give the command that runs the tests with --test-cmd.`;
    throw new SetupError("runner_unavailable", message);
  }
  const unbuilt = failures.find(({ id, message }) => id === "package.json::build" && /\(exit code 127\)/.test(message));
  if (unbuilt) {
    const message = `The tests need a build, which cannot start a program: ${firstLine(unbuilt.message)}. Install the project's dependencies, or pass --install.`;
    throw new SetupError("missing_dependency", message);
  }
  const [only] = results;
  if (results.length !== 1 || only?.id !== framework.name || !only.message.includes("before it had finished")) return;
  // A set-up file may load the source, whose fault then stops the runner.
  const log = executions.map((execution) => execution.log).join("\n");
  const isCode = (path: string): boolean =>
    languageOf(path) !== undefined && !framework.settingsFiles.test(basename(path));
  const own = log.replace(/\/node_modules\/\S+/g, "");
  if ([...base.paths].some((path) => isCode(path) && own.includes(`/${path}`))) return;
  const said = shorten(
    only.message
      .replace(/^.*?finished:?/, "")
      .replace(/\s+/g, " ")
      .trim(),
    400,
  );
  throw new SetupError(
    "base_cannot_run",
    `${framework.name} cannot start on the base: ${said} Install what its settings need, or give another command with --test-cmd.`,
  );
}
