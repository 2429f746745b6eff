import { JobError } from "../jobs/job-error.ts";
import { jobSummarySchema, resultOf, summaryOf } from "../jobs/job-view.ts";
import { type ServiceName, services } from "../operations/services/index.ts";
import type { Service } from "../operations/services/service.ts";
import type { Tool } from "./tool.ts";

type About = Pick<Tool, "title" | "description" | "annotations">;

/** Runs a service as a job and waits. If that takes too long, the answer has only `job`. */
export function serviceTool(name: ServiceName, about: About): Tool {
  const { input, output, field }: Service = services[name];
  return {
    ...about,
    inputSchema: input,
    outputSchema: output.partial().extend({ job: jobSummarySchema }),
    async call(request, { desk, tenant, waitMs, ...watch }) {
      const job = await desk.run(tenant, name, request, waitMs, watch);
      if (job.status === "failed") throw new JobError(job.error.code, job.error.message);
      if (job.status === "cancelled") throw new JobError("cancelled", "The job was cancelled.");
      return { ...resultOf(job)?.[field], job: summaryOf(job) };
    },
  };
}
