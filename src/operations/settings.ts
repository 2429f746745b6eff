import { resolve } from "node:path";
import type { RunRecord } from "../evidence/record.ts";
import type { Referee } from "../referee/referee.ts";
import { isUrl } from "../target/remote/address.ts";
import { recordedName, recordedPath } from "./open-target.ts";
import type { RunOptions } from "./options.ts";
import type { Pinned } from "./pin.ts";

/** The options as the receipt records them: free of the folder that the command was run from. */
export function replayOf(options: RunOptions, pinned: Pinned | undefined): RunRecord["replay"] {
  const { repo, mustPass, allowPath, runner, python, issue, testCmd, junit } = options;
  return {
    repo: recordedName(repo, pinned?.target),
    mustPass,
    allowPath,
    install: options.install,
    allowDependency: options.allowDependency,
    runner,
    issue,
    testCmd,
    junit,
    python: python?.includes("/") ? resolve(python) : python,
    sealed: recordedPath(pinned?.sealed?.source, pinned?.target),
    publicTest: recordedPath(pinned?.script?.source, pinned?.target),
    artifact: pinned?.artifact,
  };
}

export function limitsOf(options: RunOptions, referee: Referee | undefined): RunRecord["limits"] {
  return {
    timeout_seconds: options.timeout ?? (referee ? referee.baseline.timing.timeoutMs / 1000 : null),
    max_wall_seconds: options.maxWallSeconds ?? null,
    max_candidate_bytes: options.maxCandidateBytes,
    max_total_candidate_bytes: options.maxTotalCandidateBytes,
    max_output_bytes: options.maxOutputBytes,
    max_memory_bytes: options.maxMemoryBytes,
    max_processes: options.maxProcesses,
    max_disk_bytes: options.maxDiskBytes,
    ...(isUrl(options.repo) && {
      max_download_bytes: options.maxDownloadBytes,
      download_timeout: options.downloadTimeout,
    }),
  };
}

/** The way back from `limitsOf`. */
export function optionsOfLimits(limits: RunRecord["limits"]): Record<string, number> {
  const optionOf = (name: string): string =>
    name === "timeout_seconds" ? "timeout" : name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
  return Object.fromEntries(
    Object.entries(limits).flatMap(([name, value]) => (value === null ? [] : [[optionOf(name), value]])),
  );
}
