import { jobSummarySchema, resultOf, summaryOf } from "../jobs/job-view.ts";
import { isTerminal } from "../jobs/store.ts";
import { type ServiceName, services } from "../operations/services/index.ts";
import type { Service } from "../operations/services/service.ts";
import type { Tool } from "./tool.ts";

export type About = Pick<Tool, "title" | "description" | "annotations">;

/** A job that did not complete, for a caller who waited for it. */
export class UnfinishedError extends Error {
  readonly code: string;

  constructor({ code, message }: { code: string; message: string }) {
    super(message);
    this.code = code;
  }
}

/** Runs a service as a job and waits. If that takes too long, the answer has only `job`. */
export function serviceTool(name: ServiceName, about: About): Tool {
  const { input, output, field }: Service = services[name];
  return {
    ...about,
    inputSchema: input,
    outputSchema: output.partial().extend({ job: jobSummarySchema }),
    async call(request, { desk, tenant, waitMs, ...watch }) {
      const { id } = await desk.submit(tenant, name, request);
      const job = await desk.wait(tenant, id, waitMs, watch);
      // The caller has gone without learning the id, so nobody else could stop the job.
      const last = watch.signal?.aborted && !isTerminal(job) ? await desk.cancel(tenant, id, 0) : job;
      if (last.status === "failed") throw new UnfinishedError(last.error);
      if (last.status === "cancelled") throw new UnfinishedError({ code: "cancelled", message: "It was cancelled." });
      return { ...resultOf(last)?.[field], job: summaryOf(last) };
    },
  };
}
