import { z } from "zod";

/** What the shims report about the inside of a test, for a search. None of it decides a verdict. */

export const coveredSchema = z.object({
  /** The test's unit; empty for the lines that run while modules load. */
  unit: z.string(),
  lines: z.record(z.string(), z.array(z.number())),
  /** The project's frames in the test's failure, innermost first. */
  frames: z.array(z.object({ file: z.string(), line: z.number() })),
});
export type Covered = z.output<typeof coveredSchema>;

export interface Sampling {
  readonly file: string;
}

export const sampleSchema = z.object({ call: z.string(), answer: z.string() });
export type Sample = z.output<typeof sampleSchema>;
