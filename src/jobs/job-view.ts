import { z } from "zod";
import { services } from "../operations/services/index.ts";
import { isTerminal, type Job, jobStatuses } from "./store.ts";

export const jobIdField = z.string().min(1).max(100);

export const jobSummarySchema = z.object({
  job_id: z.string(),
  kind: z.string(),
  status: z.enum(jobStatuses).describe("How the job stands. It is never a verdict: a completed job may have rejected."),
  terminal: z.boolean().describe("While false, poll get_repair_job."),
  expires_at: z.string(),
  error: z.object({ code: z.string(), message: z.string() }).optional(),
});

const results = Object.values(services).map(({ field, output }) => [field, output.optional()]);

export const jobViewSchema = jobSummarySchema.extend({
  progress: z.string().optional(),
  result: z.object(Object.fromEntries(results)).optional(),
});

export function summaryOf(job: Job): z.output<typeof jobSummarySchema> {
  return {
    ...{ job_id: job.id, kind: job.kind, status: job.status, terminal: isTerminal(job) },
    expires_at: new Date(job.expiresAt).toISOString(),
    ...(job.status === "failed" && { error: job.error }),
  };
}

export function resultOf(job: Job): Record<string, object> | undefined {
  return job.status === "completed" ? { ...job.result } : undefined;
}
