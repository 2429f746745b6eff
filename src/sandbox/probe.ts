import type { Scratch } from "../support/scratch.ts";
import { gibibyte, mebibyte } from "../support/units.ts";
import type { Execution, Limits, Sandbox } from "./sandbox.ts";

export const defaultLimits: Omit<Limits, "timeoutMs"> = {
  outputBytes: 64 * mebibyte,
  memoryBytes: 4 * gibibyte,
  processes: 512,
  diskBytes: 2 * gibibyte,
};

/** Proves a sandbox with a real job, so that a broken one is found before any test runs or any model is paid. */
export function probe(run: Sandbox["run"], scratch: Scratch, script: string): Promise<Execution> {
  const root = scratch.folder();
  return run({
    root,
    cwd: root,
    layer: new Map(),
    command: ["/bin/sh", "-c", script],
    env: {},
    readable: [],
    concealed: [],
    limits: { ...defaultLimits, timeoutMs: 30_000 },
  });
}
