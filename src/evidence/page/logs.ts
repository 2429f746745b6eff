import type { RunPage } from "./schema.ts";
import type { StoredCandidate, StoredCommand, StoredEvidence } from "./stored.ts";

const mostLogs = 30;
const mostOfOneRun = 5;
const longestLog = 6000;

const runTitles = {
  partial: "until it was refused",
  judged: "the base's tests",
  whole: "with its own tests",
  unpatched: "its tests on the base",
  sealed: "sealed tests",
} as const;

/** The base's logs, then those of `candidates` in their order. */
export function logsOf(
  { base, sealed, demo, metric }: StoredEvidence,
  candidates: readonly StoredCandidate[],
): Pick<RunPage, "logs" | "logs_total"> {
  const runs = [
    runOf("Base", base?.commands),
    runOf("Base, sealed tests", sealed?.base?.commands),
    runOf("Demo", [demo?.run]),
    runOf("Metric", [metric?.run]),
    ...candidates.flatMap(({ index, runs, proposer_run }) => [
      runOf(`Candidate ${index}, its proposer`, [proposer_run]),
      ...Object.entries(runTitles).map(([name, title]) =>
        runOf(`Candidate ${index}, ${title}`, runs[name as keyof typeof runTitles]?.commands),
      ),
    ]),
  ];
  return {
    logs: runs.flatMap((logs) => logs.slice(0, mostOfOneRun)).slice(0, mostLogs),
    logs_total: runs.flat().length,
  };
}

/** A suite may run a command for each file, so those that failed come first. */
function runOf(title: string, commands: readonly (StoredCommand | null | undefined)[] = []): RunPage["logs"] {
  return commands
    .flatMap((command) => command ?? [])
    .sort((a, b) => Number(a.exit_code === 0) - Number(b.exit_code === 0))
    .map(({ command, exit_code, ending, log }) => ({
      title,
      command: command.join(" "),
      ending: ending === "exited" ? `exit ${exit_code}` : ending.replace("_", " "),
      text: endOf(log),
    }));
}

/** Cut between words, so that a server can still find its own paths to strike. */
function endOf(log: string): string {
  return log.length > longestLog ? `…${log.slice(-longestLog).replace(/^\S{1,500}(?=\s)/, "")}` : log;
}
