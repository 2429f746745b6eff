import { z } from "zod";
import { services } from "../operations/services/index.ts";
import { verdicts } from "../referee/reasons.ts";
import { firstLine, oneLine, shorten } from "../support/text.ts";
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

/** As a person's list shows it. */
export const jobListingSchema = jobSummarySchema.extend({
  terminal: z.boolean().describe("While false, ask again."),
  title: z.string(),
  created_at: z.string(),
  verdict: z.enum(verdicts).optional().describe("Only verified is a proven fix."),
  run_ids: z.array(z.string()).optional(),
});

export function listingOf(job: Job): z.output<typeof jobListingSchema> {
  const [result] = Object.values(resultOf(job) ?? {});
  const { verdict, scenes = [result] } = Object(result);
  const runIds = result && scenes.flatMap(({ run_id }: { run_id?: string }) => run_id ?? []);
  return {
    ...summaryOf(job),
    title: job.title,
    created_at: new Date(job.createdAt).toISOString(),
    verdict,
    run_ids: runIds,
  };
}

export function titleOf({
  issue,
  reported_error,
  repo_url,
  name,
  original_code,
}: Record<string, string | undefined>): string {
  const code = original_code?.trimStart().startsWith("{") ? "A notebook" : original_code;
  const parts = [repo_url, issue || reported_error || name || code].flatMap((part) =>
    part ? oneLine(firstLine(part)).trim() : [],
  );
  return shorten(parts.join(": "), 200);
}
