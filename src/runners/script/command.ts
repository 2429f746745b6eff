import { SetupError } from "../../support/errors.ts";
import { firstLine, lastLines } from "../../support/text.ts";
import type { Snapshot } from "../../target/snapshot.ts";
import { mergeRuns, type Suite, type SuiteRun } from "../runner.ts";
import { runTimed } from "../timed.ts";
import type { Workshop } from "../workshop.ts";
import { namedBy, wordsIn } from "./named-files.ts";
import { runWithOutput } from "./output.ts";
import { programsFor } from "./programs.ts";
import { ReportFiles } from "./report-files.ts";
import type { Account } from "./reported.ts";
import { commandId, resultsOf } from "./results.ts";
import { commandRules } from "./rules.ts";
import { parseTap } from "./tap.ts";

export interface TestCommand {
  /** For `sh`, in the project's folder. */
  readonly command: string;
  /** Where it writes JUnit XML. Absent: its output is read as TAP, or else it is judged by its exit code. */
  readonly junit?: string;
  /** The tests that the project is seen to have. The command gets their toolchains and their harness rules. */
  readonly known?: Pick<Suite, "rules" | "toolchains">;
}

/** Any command as a suite. It has no shim inside, so every run is a whole one, whatever was selected. */
export function commandSuite({ command, junit, known }: TestCommand, base: Snapshot, workshop: Workshop): Suite {
  const reports = junit === undefined ? undefined : new ReportFiles(junit, workshop.target);
  const named = namedBy(command, base);
  const usual = [...(known?.toolchains ?? []), ...workshop.toolchains()];
  const toolchains = workshop.image ? usual : [...usual, programsFor(wordsIn(command), named.words, usual)];
  return {
    name: "command",
    script: command,
    environment: reports ? `${command} (JUnit XML at ${reports.pattern || "."})` : command,
    toolchains,
    rules: commandRules(named, known?.rules),
    probesFor: () => [],
    unchecked: [
      "That the test command's own account is true: the patch's code could write its report, its output or its exit code. No canary was planted, and no test was run alone or watched from the inside.",
    ],
    async run(files, request) {
      if (request.probe) return mergeRuns([]);
      let account: Account | undefined;
      const execution = await runTimed(request, async (limits) => {
        const task = { ...limits, toolchains };
        if (!reports) {
          const { execution, output } = await runWithOutput(command, files, task, workshop);
          account = parseTap(output);
          return execution;
        }
        return await workshop.run(files, {
          ...task,
          command: ["/bin/sh", "-c", 'exec /bin/sh -c "$1" 3>&-', "sh", command],
          overlay: reports.clearedFrom(files),
          harvest(workspace) {
            account = reports.read(workspace);
          },
        });
      });
      const results = resultsOf(account, execution, files, workshop);
      const cutShortBy = results.find(({ id, interruption }) => interruption && !request.survives(id));
      return mergeRuns([{ results, executions: [execution], cutShortBy }]);
    },
    vetBase: (run) => refuseIfUnusable(run, reports),
  };
}

/** Faults of the command or of the machine, which no patch to the source could fix. */
function refuseIfUnusable({ results, executions: [execution] }: SuiteRun, reports: ReportFiles | undefined): void {
  if (execution?.ending !== "exited" || results.some(({ id }) => id !== commandId)) return;
  const absent = /^.*(: (command )?not found|: Permission denied|^make.*: No such file or directory)$/m.exec(
    execution.log,
  );
  if (absent && (execution.exitCode === 126 || execution.exitCode === 127 || /Error 127$/m.test(execution.log))) {
    throw new SetupError(
      "runner_unavailable",
      `The test command cannot start a program (${firstLine(absent[0])}). Put it on PATH and name it in --test-cmd, so that the sandbox shows it.`,
    );
  }
  const [whole] = results;
  if (reports && execution.exitCode === 0 && whole?.outcome === "failed") {
    throw new SetupError(
      "no_tests_found",
      `The test command succeeded, but ${firstLine(whole.message)}. Give --junit the file, folder or glob that it writes. ${lastLines(execution.log, 1)}`.trim(),
    );
  }
}
