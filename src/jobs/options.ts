import { z } from "zod";
import type { Quota } from "./store.ts";
import type { WorkerOptions } from "./worker.ts";

const seconds = z
  .number()
  .positive()
  .max(21 * 86_400);

export const jobOptions = z.object({
  jobWorkers: z.int().min(1).max(256).default(2),
  maxQueued: z.int().min(1).default(32),
  rateLimit: z.int().min(1).default(120),
  jobTimeout: seconds.default(1800),
  jobExpiry: seconds.default(86_400),
});

export type JobOptions = z.output<typeof jobOptions>;

export function quotaOf({ maxQueued, rateLimit }: Pick<JobOptions, "maxQueued" | "rateLimit">): Quota {
  return { mostQueued: maxQueued, mostPerMinute: rateLimit };
}

export function paceOf({ jobWorkers, jobTimeout }: JobOptions): Pick<WorkerOptions, "concurrency" | "timeoutMs"> {
  return { concurrency: jobWorkers, timeoutMs: jobTimeout * 1000 };
}
