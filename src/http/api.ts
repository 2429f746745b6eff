import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { z } from "zod";
import { JobError } from "../jobs/job-error.ts";
import { longestArchive } from "../operations/services/sent.ts";
import { SetupError } from "../support/errors.ts";
import { describeIssues, parseJson } from "../support/json.ts";
import { shorten } from "../support/text.ts";
import { mebibyte } from "../support/units.ts";
import { version } from "../support/version.ts";
import { jobRoutes } from "./job-routes.ts";
import { operationRoutes } from "./operation-routes.ts";
import { defineRoute, type Office, type Route } from "./route.ts";
import { runRoutes } from "./run-routes.ts";
import type { Tenant } from "./tenants.ts";

export interface Variables {
  readonly Variables: { tenant: Tenant };
}

const largestBodyBytes = 4 * mebibyte;

const serverRoute = defineRoute({
  ...{
    id: "describe_server",
    method: "get",
    path: "/v1/server",
    description: "Says who you are, and what may be run.",
  },
  params: z.object({}),
  output: z.object({
    version: z.string(),
    tenant: z.string(),
    allowed_repositories: z.array(z.string()),
    takes_uploads: z.boolean(),
  }),
  answer: async ({ tenant, grant }) => ({
    version,
    tenant: tenant.name,
    allowed_repositories: [...grant.allowed],
    takes_uploads: grant.takesUploads === true,
  }),
});

export const routes: readonly Route[] = [...operationRoutes, ...jobRoutes, ...runRoutes, serverRoute];

/** Serves `routes` to a tenant that is already known. */
export function api(office: Office): Hono<Variables> {
  const app = new Hono<Variables>();
  for (const route of routes) {
    const takesArchive = office.grant.takesUploads && route.body?.shape.archive;
    const maxSize = largestBodyBytes + (takesArchive ? longestArchive : 0);
    const onError = (): never => {
      throw new JobError(
        "input_too_large",
        `The body is over this operation's limit of ${maxSize / mebibyte} MiB. Send less.`,
      );
    };
    app.on(route.method, route.path.replace(/\{(\w+)\}/g, ":$1"), bodyLimit({ maxSize, onError }), async (http) => {
      const params = route.params.safeParse({ ...http.req.query(), ...http.req.param() });
      if (!params.success) throw malformed("address", describeIssues(params.error));
      const body = route.body ? await bodyOf(http, route.body) : {};
      const answer = await route.answer({ ...office, tenant: http.get("tenant"), params: params.data, body, http });
      return answer instanceof Response ? answer : http.json(answer);
    });
  }
  return app;
}

async function bodyOf(http: Context, schema: z.ZodObject): Promise<Record<string, unknown>> {
  const parsed = parseJson(Buffer.from(await http.req.arrayBuffer()), schema);
  if ("problem" in parsed) throw malformed("body", parsed.problem);
  return parsed.value;
}

function malformed(part: string, problem: string): SetupError {
  return new SetupError("usage_error", `Bad ${part}: ${shorten(problem, 1000)}. See /openapi.json.`);
}
