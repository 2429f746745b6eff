import type { Scratch } from "../support/scratch.ts";
import { mebibyte } from "../support/units.ts";
import { bubblewrapSandbox } from "./bubblewrap.ts";
import { directSandbox } from "./direct.ts";
import { sandboxFailure } from "./remedies.ts";
import type { Limits, Sandbox } from "./sandbox.ts";

export const sandboxKinds = ["bubblewrap", "none"] as const;
export type SandboxKind = (typeof sandboxKinds)[number];

export const defaultLimits: Omit<Limits, "timeoutMs"> = {
  outputBytes: 64 * mebibyte,
  memoryBytes: 4096 * mebibyte,
  processes: 512,
  diskBytes: 2048 * mebibyte,
};

/** Proves the sandbox with a real job, so that a broken one is found before any test runs or any model is paid. */
export async function openSandbox(kind: SandboxKind, scratch: Scratch): Promise<Sandbox> {
  if (kind === "none") return directSandbox(scratch);
  const sandbox = bubblewrapSandbox();
  const root = scratch.folder();
  const probe = await sandbox.run({
    root,
    cwd: root,
    layer: new Map(),
    command: ["/bin/sh", "-c", ": > probe"],
    env: {},
    readable: [],
    concealed: [],
    limits: { ...defaultLimits, timeoutMs: 30_000 },
  });
  if (probe.exitCode !== 0) throw sandboxFailure(probe.log);
  return sandbox;
}
