import type { Execution, Limits } from "../sandbox/sandbox.ts";
import { lastLines } from "../support/text.ts";
import type { TestName } from "./protocol.ts";
import type { Interruption, TestResult } from "./runner.ts";

type SizeLimits = Omit<Limits, "timeoutMs">;

export function describeInterruption(cause: Interruption, durationMs: number, limits: SizeLimits): string {
  switch (cause) {
    case "timeout":
      return `had not finished after ${(durationMs / 1000).toFixed(1)} s (--timeout)`;
    case "output_limit":
      return `printed over ${limits.outputBytes} bytes (--max-output-bytes)`;
    case "memory_limit":
      return `used over ${limits.memoryBytes} bytes of memory (--max-memory-bytes)`;
    case "process_limit":
      return `started over ${limits.processes} processes (--max-processes)`;
    case "disk_limit":
      return `wrote over ${limits.diskBytes} bytes of files (--max-disk-bytes)`;
    case "crash":
      return "ended the test process before the runner had finished";
  }
}

export function interrupted(
  test: TestName,
  cause: Interruption,
  durationMs: number,
  execution: Execution,
  limits: SizeLimits,
): TestResult {
  const how = describeInterruption(cause, durationMs, limits);
  const message = cause === "crash" ? `${how} (exit code ${execution.exitCode})\n${lastLines(execution.log)}` : how;
  return { ...test, outcome: "failed", message, durationMs, interruption: cause, wasBusy: execution.wasBusy };
}

/** For a command that reports nothing but its exit code. */
export function resultByExitCode(test: TestName, execution: Execution, limits: SizeLimits): TestResult {
  const { ending, exitCode, durationMs, log } = execution;
  if (ending !== "exited")
    return interrupted(test, ending === "stopped" ? "timeout" : ending, durationMs, execution, limits);
  const message =
    exitCode === 0 ? "" : `${lastLines(log, 1) || "no output"} (exit code ${exitCode})\n${lastLines(log, 20)}`;
  return { ...test, outcome: exitCode === 0 ? "passed" : "failed", message, durationMs, byExitCode: true };
}
