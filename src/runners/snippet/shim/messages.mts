/** One program on one input. What it is expected to print is never part of this. */
export interface Request {
  readonly code: string;
  /** Runs after the program, among its names. */
  readonly epilogue?: string;
  readonly stdin: string;
  /** What the program's clock shows at its start. */
  readonly nowMs: number;
  /** Whether to report the lines that run. */
  readonly traced?: boolean;
  readonly steps: number;
  readonly sleepMs: number;
  readonly outputBytes: number;
  readonly memoryBytes: number;
}

/** Why the host ended a program. The program has no say in it. */
export type Stop = "step_limit" | "timeout" | "output_limit" | "memory_limit" | "stack_limit" | "host_call" | "crash";

export interface Reply {
  readonly stdout: string;
  readonly stderr: string;
  /** The first thing that `driver.py` said. It comes from the program's own interpreter, so it is read with care. */
  readonly report: string;
  readonly stop?: Stop;
  readonly steps: number;
  /** The memory has grown, which cannot be undone, so this process takes no further request. */
  readonly isSpent: boolean;
}
