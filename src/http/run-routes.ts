import { Hono } from "hono";
import { z } from "zod";
import { JobError } from "../jobs/job-error.ts";
import { chunkRequest, chunkSchema } from "../operations/services/artifacts.ts";
import { fileIn } from "../operations/services/originals.ts";
import { defineRoute, type Office, type Route } from "./route.ts";

const { run_id, artifact, offset, max_bytes } = chunkRequest.shape;

export const runRoutes: readonly Route[] = [
  defineRoute({
    ...{ id: "link_to_run", method: "post", path: "/v1/runs/{run_id}/link" },
    description:
      "Makes a signed, read-only link to a run's receipt and original files. It needs no token. Give a person this, and never a retyped patch or hash.",
    params: z.object({
      run_id,
      expires_in: z.coerce
        .number()
        .min(1)
        .max(7 * 86_400)
        .default(86_400)
        .describe("Seconds. A link also ends with its job."),
    }),
    output: z.object({ url: z.string().describe("Below the server's address."), expires_at: z.string() }),
    async answer({ desk, links, tenant, params }) {
      const link = { tenant, runId: params.run_id, expiresAt: Math.round(Date.now() + params.expires_in * 1000) };
      await desk.original(tenant, link.runId, "view").catch(() => desk.original(tenant, link.runId, "bundle"));
      return { url: `/r/${links.sign(link)}/`, expires_at: new Date(link.expiresAt).toISOString() };
    },
  }),
  defineRoute({
    ...{ id: "read_artifact", method: "get", path: "/v1/runs/{run_id}/{artifact}" },
    description:
      "Gives a chunk of a run's patch, report or evidence, for a model to read. Go on from next_offset until it is null.",
    params: z.object({
      run_id,
      artifact,
      offset: z.preprocess(Number, offset.unwrap()).default(0),
      max_bytes: z.preprocess(Number, max_bytes.unwrap()).default(12_000),
    }),
    output: chunkSchema,
    answer: ({ desk, tenant, params }) => desk.chunk(tenant.name, params),
  }),
];

/** What a link opens. */
export function linkedRun({ desk, links }: Office): Hono {
  const download = (name: string, content: Buffer): Response =>
    new Response(new Uint8Array(content), {
      headers: {
        "Content-Type": "application/octet-stream",
        "Content-Disposition": `attachment; filename="${name.replace(/[^\w.-]/g, "_")}"`,
      },
    });
  return new Hono()
    .get("/:token/view.json", async (http) => {
      const { tenant, runId, expiresAt } = links.open(http.req.param("token"));
      const view = JSON.parse((await desk.original(tenant, runId, "view")).content.toString());
      return http.json({ ...view, expires_at: new Date(expiresAt).toISOString() });
    })
    .get("/:token/bundle.tar.gz", async (http) => {
      const { tenant, runId } = links.open(http.req.param("token"));
      return download(`${runId}.tar.gz`, (await desk.original(tenant, runId, "bundle")).content);
    })
    .get("/:token/files/:name{.+}", async (http) => {
      const { token, name } = http.req.param();
      const { tenant, runId } = links.open(token);
      const content = await fileIn(await desk.original(tenant, runId, "bundle"), name);
      if (content) return download(name, content);
      throw new JobError("not_found", "The run has no such file. Its view.json lists them.");
    });
}
