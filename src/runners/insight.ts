import { z } from "zod";

/** What the shims report about the inside of a test, for a search. None of it decides a verdict. */

export const coveredSchema = z.object({
  /** The test's unit; empty for the lines that run while modules load. One unit's reports add up. */
  unit: z.string(),
  lines: z.record(z.string(), z.array(z.number())),
  /** The project's frames in the test's failure, innermost first. */
  frames: z.array(z.object({ file: z.string(), line: z.number() })),
});
export type Covered = z.output<typeof coveredSchema>;

/** What the probes `covered` and `sampled` are to look at. */
export interface Sampling {
  /** For `covered`: the units that hung or took the runner down on the base, each with the time that it gets now. */
  readonly cutOffMs?: Readonly<Record<string, number>>;
}

export const sampleSchema = z.object({ call: z.string(), answer: z.string() });
export type Sample = z.output<typeof sampleSchema>;
