import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";
import { listenOptions } from "../http/listener.ts";
import { loadToken } from "../http/token.ts";
import { serverGrantOf } from "../jobs/back-end.ts";
import { openEmbeddedJobs } from "../jobs/embedded.ts";
import { jobOptions } from "../jobs/options.ts";
import { parseOptions } from "../operations/operation.ts";
import { flagsBesides } from "../operations/services/grant.ts";
import { SetupError } from "../support/errors.ts";
import { createServer } from "./server.ts";
import { toolsetNames } from "./tools.ts";

export const doorOptions = z.object({
  http: z.boolean().default(false),
  toolset: z.enum(toolsetNames).optional(),
  wait: z.number().min(0).max(3600).default(40),
  ...listenOptions.shape,
  port: listenOptions.shape.port.unwrap().default(8765),
  ...jobOptions.shape,
});

export interface Serving {
  /** Lines for the operator. */
  readonly banner: readonly string[];
  readonly isStdio: boolean;
  close(): Promise<void>;
}

/** Starts `patchwarden mcp`. The flags that are not the door's own make the grant. */
export async function serve(flags: Record<string, unknown>): Promise<Serving> {
  const options = parseOptions(doorOptions, flags);
  const { http, toolset = http ? "platform" : "local" } = options;
  if (!http && Object.keys(listenOptions.shape).some((name) => flags[name] !== undefined))
    throw new SetupError(
      "usage_error",
      "--host, --port, --token-file, --allow-host and --allow-origin go with --http.",
    );
  const grant = serverGrantOf(flagsBesides(doorOptions, flags), http);
  const secret = http ? loadToken(options.tokenFile) : undefined;
  const jobs = await openEmbeddedJobs(grant, options);
  const serverOptions = { desk: jobs.desk, tenant: "default", toolset, waitMs: options.wait * 1000 };
  const closing = (transport: Pick<Serving, "close">) => () => transport.close().finally(jobs.close);
  if (!secret) return { banner: [], isStdio: true, close: closing(serveStdio(() => createServer(serverOptions))) };
  try {
    const { serveHttp } = await import("./http.ts");
    const server = await serveHttp(serverOptions, { ...options, token: secret.token });
    const banner = [
      `Serving the ${toolset} toolset at ${server.url}/mcp, and at ${server.url}/sse for older clients.`,
      `The bearer token is in ${secret.source}.`,
    ];
    return { banner, isStdio: false, close: closing(server) };
  } catch (error) {
    await jobs.close();
    throw error;
  }
}
