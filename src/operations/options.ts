import { z } from "zod";
import { pathPattern } from "../policy/policy.ts";
import { runnerNames } from "../runners/detect.ts";
import { defaultLimits, sandboxKinds } from "../sandbox/open.ts";
import { mebibyte } from "../support/units.ts";
import { defaultDownloadLimits } from "../target/remote/transfer.ts";

const text = z.string().min(1);
const seconds = z
  .number()
  .positive()
  .max(7 * 86_400);
const amount = z.int().positive();

/** What `verify`, `repair` and `check` share. `docs/cli.md` explains each. */
export const runOptions = z.strictObject({
  repo: text.default("."),
  base: text.optional(),
  targetCommit: text.optional(),
  mustPass: z.array(text).default([]),
  allowPath: z.array(pathPattern).default([]),
  install: z.boolean().optional(),
  allowDependency: z.array(text).default([]),
  sealed: text.optional(),
  publicTest: text.optional(),
  testCmd: text.optional(),
  junit: text.optional(),
  artifact: text.optional(),
  issue: text.optional(),
  issueId: text.optional(),
  runner: z.enum(runnerNames).optional(),
  python: text.optional(),
  sandbox: z.enum(sandboxKinds).default("auto"),
  image: text.optional(),
  cold: z.boolean().default(false),
  out: text.optional(),
  timeout: seconds.optional(),
  maxWallSeconds: seconds.optional(),
  downloadTimeout: seconds.default(defaultDownloadLimits.downloadTimeout),
  maxDownloadBytes: amount.default(defaultDownloadLimits.maxDownloadBytes),
  maxCandidateBytes: amount.default(16 * mebibyte),
  maxTotalCandidateBytes: amount.default(256 * mebibyte),
  maxOutputBytes: amount.default(defaultLimits.outputBytes),
  maxMemoryBytes: amount.default(defaultLimits.memoryBytes),
  maxProcesses: amount.max(100_000).default(defaultLimits.processes),
  maxDiskBytes: amount.min(mebibyte).default(defaultLimits.diskBytes),
});

export type RunOptions = z.output<typeof runOptions>;
