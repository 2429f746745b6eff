import { streamSSE } from "hono/streaming";
import { z } from "zod";
import { jobIdField, jobListingSchema, jobViewSchema, listingOf, resultOf } from "../jobs/job-view.ts";
import { isTerminal, type Job } from "../jobs/store.ts";
import { keepAliveMs } from "./listener.ts";
import { defineRoute, type Route } from "./route.ts";

export const waitParams = z.object({
  wait: z.coerce.number().min(0).max(50).default(0).describe("Seconds to wait for the job to end."),
});
const jobParams = z.object({ job_id: jobIdField });
const jobAnswer = z.object({ job: jobListingSchema.extend({ result: jobViewSchema.shape.result }) });

export function answerWith(job: Job): z.output<typeof jobAnswer> {
  return { job: { ...listingOf(job), result: resultOf(job) } };
}

export const jobRoutes: readonly Route[] = [
  defineRoute({
    ...{ id: "list_jobs", method: "get", path: "/v1/jobs", description: "Lists your jobs, newest first." },
    params: z.object({ limit: z.coerce.number().int().min(1).max(200).default(50) }),
    output: z.object({ jobs: z.array(jobListingSchema) }),
    answer: async ({ store, tenant, params }) => ({
      jobs: (await store.list(tenant.name, params.limit)).map(listingOf),
    }),
  }),
  defineRoute({
    ...{ id: "get_job", method: "get", path: "/v1/jobs/{job_id}" },
    description: "Says how a job stands, and changes nothing. Ask until job.terminal is true.",
    params: jobParams.extend(waitParams.shape),
    output: jobAnswer,
    answer: async ({ desk, tenant, params, http }) =>
      answerWith(await desk.wait(tenant.name, params.job_id, params.wait * 1000, { signal: http.req.raw.signal })),
  }),
  defineRoute({
    ...{ id: "cancel_job", method: "post", path: "/v1/jobs/{job_id}/cancel" },
    description: "Stops a job and its processes. A job that has already ended stays as it is.",
    params: jobParams,
    output: jobAnswer,
    answer: async ({ desk, tenant, params }) => answerWith(await desk.cancel(tenant.name, params.job_id)),
  }),
  defineRoute({
    ...{ id: "follow_job", method: "get", path: "/v1/jobs/{job_id}/events" },
    description: "Server-sent events: progress, then one end with the job. Last-Event-ID resumes a stream.",
    params: jobParams,
    async answer({ desk, tenant, params: { job_id: id }, http }) {
      await desk.wait(tenant.name, id, 0);
      const { signal } = http.req.raw;
      let after = Number(/^\d{1,9}$/.exec(http.req.header("Last-Event-ID") ?? "")?.[0] ?? 0);
      return streamSSE(http, async (stream) => {
        while (!signal.aborted && !stream.aborted) {
          const watching = desk.wait(tenant.name, id, keepAliveMs, {
            ...{ signal, after },
            onEvent(event) {
              after = event.sequence;
              return stream.writeSSE({ event: "progress", id: String(after), data: JSON.stringify(event) });
            },
          });
          // A client whose stream breaks off asks again, and is then told why.
          const job = await watching.catch(() => undefined);
          if (!job) return;
          if (isTerminal(job)) return await stream.writeSSE({ event: "end", data: JSON.stringify(answerWith(job)) });
          await stream.write(":\n\n");
        }
      });
    },
  }),
];
