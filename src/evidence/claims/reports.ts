import { z } from "zod";
import type { Execution } from "../../sandbox/sandbox.ts";

export const demoReportSchema = z.object({
  /** Whether the claim held. */
  shown: z.boolean(),
  /** What happened, in a sentence. */
  detail: z.string(),
  command: z.string(),
});

const filesSchema = z.object({ paths: z.array(z.string()), files: z.int(), sha256: z.string() });

export const metricReportSchema = demoReportSchema.extend({
  name: z.string(),
  stated: z.number(),
  tolerance: z.number(),
  measured: z.number().nullable(),
  dataset: filesSchema,
  configuration: filesSchema,
  seed: z.int(),
  hardware: z.object({ processor: z.string(), architecture: z.string(), cores: z.int(), memory_bytes: z.number() }),
});

export type DemoReport = z.output<typeof demoReportSchema>;
export type MetricReport = z.output<typeof metricReportSchema>;

export interface Trial<Report> {
  readonly report: Report;
  /** Absent where it was not run. */
  readonly execution?: Execution;
}

/** What came of the claims that the base's policy makes for the project. */
export interface Claims {
  readonly demo?: Trial<DemoReport>;
  readonly metric?: Trial<MetricReport>;
}
