import { type Context, Hono } from "hono";
import { refusalFor, unauthorized } from "../http/errors.ts";
import { type Listening, type ListenOptions, listen, refuseStrangers } from "../http/listener.ts";
import { bearsToken } from "../http/token.ts";
import { JobError } from "../jobs/job-error.ts";
import { legacySse } from "./legacy-sse.ts";
import type { ServerOptions } from "./server.ts";
import { streamable } from "./streamable.ts";

const noSuchPath = new JobError("not_found", "Use /mcp, or GET /sse and POST /messages/ for the legacy transport.");

/** Streamable HTTP and legacy SSE on one port. Every request has its Host, Origin and token checked first. */
export async function serveHttp(
  serverOptions: ServerOptions,
  { token, ...options }: ListenOptions & { token: string },
): Promise<Listening> {
  const current = streamable(serverOptions);
  const app = new Hono({ strict: false })
    .onError(refuse)
    .notFound((http) => refuse(noSuchPath, http))
    .use(refuseStrangers(options), ({ req }, next) =>
      bearsToken(req.header("Authorization"), token) ? next() : Promise.reject(unauthorized()),
    )
    .all("/mcp", ({ req }) => current.fetch(req.raw))
    .route("/", legacySse(serverOptions));
  const server = await listen(options, app);
  return { url: server.url, close: () => server.close().finally(current.close) };
}

/** In the form that the SDK's own guards use. */
function refuse(error: Error, http: Context): Response {
  return http.json({ jsonrpc: "2.0", error: { code: -32000, message: refusalFor(error, http).message }, id: null });
}
