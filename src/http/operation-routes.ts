import { z } from "zod";
import { idempotencyKey } from "../jobs/desk.ts";
import { jobListingSchema } from "../jobs/job-view.ts";
import { preparedRequest, submitPrepared } from "../jobs/prepared.ts";
import { isTerminal, type Job } from "../jobs/store.ts";
import { type ServiceName, services } from "../operations/services/index.ts";
import type { Service } from "../operations/services/service.ts";
import { answerWith, waitParams } from "./job-routes.ts";
import { type Call, defineRoute, type Route } from "./route.ts";

type Submit<Body> = (call: Call<unknown, Body>) => Promise<Job>;

function startingJob<Body extends z.ZodObject>(
  id: string,
  description: string,
  { field, output }: Service,
  body: Body,
  submit: Submit<z.output<Body>>,
): Route {
  return defineRoute({
    ...{
      id: id.replace("-", "_"),
      method: "post",
      path: `/v1/${id}`,
      description,
      params: waitParams,
      body,
      startsJob: true,
    },
    output: z.object({
      job: jobListingSchema.extend({ result: z.object({ [field]: output as z.ZodType }).optional() }),
    }),
    async answer(call) {
      const { desk, tenant, params, http } = call;
      const submitted = await submit(call);
      // The job is in, so the caller must get its id even if the store fails now.
      const job = await desk
        .wait(tenant.name, submitted.id, params.wait * 1000, { signal: http.req.raw.signal })
        .catch(() => submitted);
      http.status(isTerminal(job) ? 200 : 202);
      return answerWith(job);
    },
  });
}

function offer(id: string, kind: ServiceName, description: string): Route {
  const service: Service = services[kind];
  return startingJob(id, description, service, service.input, ({ desk, tenant, body, http }) => {
    const key = http.req.header("Idempotency-Key");
    return desk.submit(tenant.name, kind, body, key ? idempotencyKey(kind, key) : undefined);
  });
}

export const operationRoutes: readonly Route[] = [
  offer(
    "verify",
    "verify",
    "Judges whether a patch really fixes a project's failing tests, by running them before and after in a sandbox. Only job.result.repair.verified_repair is a proven fix.",
  ),
  offer(
    "repair",
    "repair",
    "Looks for a patch that fixes a project's failing tests, with the operator's proposers, and verifies it. Nothing is pushed.",
  ),
  offer(
    "snippet",
    "rescue_python_snippet",
    "Runs broken Python and a candidate on the same cases. job.result.snippet.fix_verified is true only if the original fails and the candidate passes. With no candidate, it looks for a fix.",
  ),
  offer(
    "inspect",
    "inspect_github_project",
    "Says how a repository would be tested, and what may stand in the way. It runs none of its code.",
  ),
  offer("check", "reproduce_python_project", "Runs an allowed repository's tests as they stand. It fixes nothing."),
  offer(
    "prepare",
    "prepare_github_repair",
    "Pins an allowed repository's commit, and gives its real failure and bounded, untrusted source to write a fix from. This is never a success.",
  ),
  offer(
    "verify-changes",
    "verify_github_patch",
    "Judges whole-file changes against the commit and the baseline that a preparation gave.",
  ),
  startingJob(
    "verify-prepared",
    "Judges whole-file changes against a completed preparation, which is good once. An identical retry gives the same job.",
    services.verify_github_patch,
    preparedRequest,
    ({ desk, tenant, body }) => submitPrepared(desk, tenant.name, body),
  ),
  offer("demo", "run_interview_demo", "Runs the bundled examples. It says nothing about the caller's code."),
];
