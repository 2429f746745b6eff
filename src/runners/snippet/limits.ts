import { mebibyte } from "../../support/units.ts";

/** `docs/limits.md` lists these. */
export const limits = {
  sourceBytes: 64 * 1024,
  notebookBytes: 16 * mebibyte,
  cases: 50,
  /** For each of a case's texts, and for what one run prints. */
  textBytes: 64 * 1024,
  steps: 20_000_000,
  timeoutSeconds: 10,
  /** For judging a given candidate, probes and all. */
  wallSeconds: 120,
  sleepMs: 60_000,
  memoryBytes: 256 * mebibyte,
  oneAtATimeMemoryBytes: 64 * mebibyte,
} as const;
