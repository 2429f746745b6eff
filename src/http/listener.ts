import { once } from "node:events";
import { createServer } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { validateHostHeader, validateOriginHeader } from "@modelcontextprotocol/server";
import type { MiddlewareHandler } from "hono";
import { z } from "zod";
import { JobError } from "../jobs/job-error.ts";
import { messageOf, SetupError } from "../support/errors.ts";

const loopbackNames = ["localhost", "127.0.0.1", "[::1]"];
const hostnames = z.array(z.string().regex(/^([\w.-]+|\[[\d:a-f]+\])$/i, "give a host's name, with no scheme or port"));

/** Proxies and clients drop a stream that is silent for long. */
export const keepAliveMs = 15_000;

export const listenOptions = z.object({
  host: z.string().min(1).default("127.0.0.1"),
  port: z.int().min(0).max(65_535).default(8080),
  tokenFile: z.string().min(1).optional(),
  /** Names beside the loopback ones. */
  allowHost: hostnames.default([]),
  allowOrigin: hostnames.default([]),
});

export type ListenOptions = z.output<typeof listenOptions>;

export interface Listening {
  readonly url: string;
  close(): Promise<void>;
}

function hostnameOf(address: string): string {
  return isIPv6(address) ? `[${address}]` : address;
}

/** Refuses a request that is not for this server, as one is that a web page sends to a name of its own. */
export function refuseStrangers(options: ListenOptions, { hasPage = false } = {}): MiddlewareHandler {
  const own = ["0.0.0.0", "::"].includes(options.host) ? [] : [hostnameOf(options.host)];
  const hosts = [...loopbackNames, ...own, ...options.allowHost];
  const origins = [...(hasPage ? hosts : loopbackNames), ...options.allowOrigin];
  return ({ req }, next) => {
    if (!validateHostHeader(req.header("Host"), hosts).ok)
      throw new JobError("not_allowed", "The Host is not this server's. Its operator adds one with --allow-host.");
    if (!validateOriginHeader(req.header("Origin"), origins).ok)
      throw new JobError(
        "not_allowed",
        "The Origin is not allowed. The server's operator adds one with --allow-origin.",
      );
    return next();
  };
}

export async function listen(
  { host, port }: ListenOptions,
  { fetch }: { fetch: (request: Request) => unknown },
): Promise<Listening> {
  const server = createServer(getRequestListener(fetch));
  await once(server.listen(port, host), "listening").catch((error: unknown) => {
    throw new SetupError("usage_error", `Cannot listen: ${messageOf(error)}. Choose another --port or --host.`);
  });
  return {
    url: `http://${hostnameOf(host)}:${(server.address() as AddressInfo).port}`,
    close: async () => server.close().closeAllConnections(),
  };
}
