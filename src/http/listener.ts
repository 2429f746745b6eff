import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { validateHostHeader, validateOriginHeader } from "@modelcontextprotocol/server";
import { z } from "zod";
import { messageOf, SetupError } from "../support/errors.ts";

const loopbackNames = ["localhost", "127.0.0.1", "[::1]"];
const hostnames = z.array(z.string().regex(/^([\w.-]+|\[[\d:a-f]+\])$/i, "give a host's name, with no scheme or port"));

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

/** Says why a request is not for this server, as one is that a web page sends to a name of its own. */
export function strangerCheck(
  options: ListenOptions,
  { hasPage = false } = {},
): (host?: string, origin?: string) => string | undefined {
  const own = ["0.0.0.0", "::"].includes(options.host) ? [] : [hostnameOf(options.host)];
  const hosts = [...loopbackNames, ...own, ...options.allowHost];
  return (host, origin) => {
    if (!validateHostHeader(host, hosts).ok)
      return "The Host is not this server's. Its operator adds one with --allow-host.";
    if (validateOriginHeader(origin, [...(hasPage ? hosts : loopbackNames), ...options.allowOrigin]).ok)
      return undefined;
    return "The Origin is not allowed. The server's operator adds one with --allow-origin.";
  };
}

export async function listen({ host, port }: ListenOptions, listener: RequestListener): Promise<Listening> {
  const server = createServer(listener);
  await once(server.listen(port, host), "listening").catch((error: unknown) => {
    throw new SetupError("usage_error", `Cannot listen: ${messageOf(error)}. Choose another --port or --host.`);
  });
  return {
    url: `http://${hostnameOf(host)}:${(server.address() as AddressInfo).port}`,
    close: async () => server.close().closeAllConnections(),
  };
}
