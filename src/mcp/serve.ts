import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";
import { jobOptions, openEmbeddedJobs } from "../jobs/embedded.ts";
import { parseOptions } from "../operations/operation.ts";
import { grantOf } from "../operations/services/grant.ts";
import { SetupError } from "../support/errors.ts";
import type { ServerOptions } from "./server.ts";
import { createServer } from "./server.ts";
import { loadToken } from "./token.ts";
import { toolsetNames } from "./tools.ts";

const hostnames = z.array(z.string().regex(/^([\w.-]+|\[[\d:a-f]+\])$/i, "give a host's name, with no scheme or port"));

const httpOptions = z.object({
  host: z.string().min(1).default("127.0.0.1"),
  port: z.int().min(0).max(65_535).default(8765),
  tokenFile: z.string().min(1).optional(),
  allowHost: hostnames.default([]),
  allowOrigin: hostnames.default([]),
});

const doorOptions = z.object({
  http: z.boolean().default(false),
  toolset: z.enum(toolsetNames).optional(),
  wait: z.number().min(0).max(3600).default(40),
  ...httpOptions.shape,
  ...jobOptions.shape,
});

export interface Serving {
  /** Lines for the operator. */
  readonly banner: readonly string[];
  readonly isStdio: boolean;
  close(): Promise<void>;
}

/** Starts `patchwarden mcp`. The flags that are not the door's own make the grant. */
export async function serve(flags: Record<string, unknown>, onError: ServerOptions["onError"]): Promise<Serving> {
  const options = parseOptions(doorOptions, flags);
  const { http, toolset = http ? "platform" : "local" } = options;
  if (!http && Object.keys(httpOptions.shape).some((name) => flags[name] !== undefined))
    throw new SetupError(
      "usage_error",
      "--host, --port, --token-file, --allow-host and --allow-origin go with --http.",
    );
  const rest = Object.entries(flags).filter(([name]) => !(name in doorOptions.shape));
  const grant = await grantOf(Object.fromEntries(rest), http);
  const secret = http ? loadToken(options.tokenFile) : undefined;
  const jobs = openEmbeddedJobs(grant, options, onError);
  const serverOptions = { desk: jobs.desk, tenant: "default", toolset, waitMs: options.wait * 1000, onError };
  const closing = (transport: Pick<Serving, "close">) => () => transport.close().finally(jobs.close);
  if (!secret) return { banner: [], isStdio: true, close: closing(serveStdio(() => createServer(serverOptions))) };
  try {
    const { listen } = await import("./http.ts");
    const server = await listen(serverOptions, { ...options, token: secret.token });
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
