import { z } from "zod";
import { jobIdField, jobSummarySchema, jobViewSchema, resultOf, summaryOf } from "../jobs/job-view.ts";
import { preparedRequest, submitPrepared } from "../jobs/prepared.ts";
import { isTerminal } from "../jobs/store.ts";
import { chunkRequest, chunkSchema } from "../operations/services/artifacts.ts";
import { prepareRepair } from "../operations/services/hosted.ts";
import { defineTool, hints } from "./tool.ts";

export const startPrepare = defineTool({
  title: "Start preparing a repair",
  description:
    "Starts a job that pins an allowed repository's commit, runs its tests, and gathers the failure and the source. Poll get_repair_job with job.job_id. A preparation is not a fix.",
  inputSchema: prepareRepair.input,
  outputSchema: z.object({ job: jobSummarySchema }),
  annotations: hints({ readOnlyHint: false, idempotentHint: false, openWorldHint: true }),
  call: async (request, { desk, tenant }) => ({
    job: summaryOf(await desk.submit(tenant, "prepare_github_repair", request)),
  }),
});

export const startVerify = defineTool({
  title: "Start verifying changes",
  description:
    "Starts a job that judges your whole-file changes against a completed preparation. A preparation is good once: an identical retry gives the same job, and other changes need a new preparation. Poll get_repair_job with job.job_id, and read job.result.repair.verified_repair.",
  inputSchema: preparedRequest,
  outputSchema: z.object({ job: jobSummarySchema }),
  annotations: hints({ readOnlyHint: false, openWorldHint: true }),
  call: async (request, { desk, tenant }) => ({ job: summaryOf(await submitPrepared(desk, tenant, request)) }),
});

export const getJob = defineTool({
  title: "Get a job",
  description:
    "Says how a job stands, and changes nothing. Call it until job.terminal is true. job.status is never a verdict: a fix is proven only by job.result.repair.verified_repair. A preparation is in job.result.preparation.",
  inputSchema: z.strictObject({
    job_id: jobIdField,
    wait_seconds: z.number().min(0).max(20).default(0).describe("How long to wait for the job to end."),
  }),
  outputSchema: z.object({ job: jobViewSchema }),
  annotations: hints(),
  async call({ job_id: id, wait_seconds }, { desk, tenant, signal, onEvent }) {
    let progress: string | undefined;
    const job = await desk.wait(tenant, id, wait_seconds * 1000, {
      signal,
      onEvent(event) {
        progress = event.message;
        return onEvent?.(event);
      },
    });
    return { job: { ...summaryOf(job), progress: isTerminal(job) ? undefined : progress, result: resultOf(job) } };
  },
});

export const cancelJob = defineTool({
  title: "Cancel a job",
  description: "Stops a job and its processes. A job that has already ended stays as it is.",
  inputSchema: z.strictObject({ job_id: jobIdField }),
  outputSchema: z.object({ job: jobSummarySchema }),
  annotations: hints({ readOnlyHint: false, destructiveHint: true }),
  call: async ({ job_id: id }, { desk, tenant }) => ({ job: summaryOf(await desk.cancel(tenant, id)) }),
});

export const getArtifact = defineTool({
  title: "Read a run's patch, report or evidence",
  description:
    "Gives a chunk of a run's patch, report or evidence (each test before and after), by the run_id in a result. Go on from next_offset until it is null. sha256 is of the whole artifact.",
  inputSchema: chunkRequest,
  outputSchema: chunkSchema,
  annotations: hints(),
  call: (request, { desk, tenant }) => desk.chunk(tenant, request),
});
