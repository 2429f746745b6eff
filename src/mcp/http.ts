import { once } from "node:events";
import { createServer as createHttpServer, type IncomingMessage, type ServerResponse } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { hostHeaderValidation, originValidation } from "@modelcontextprotocol/node";
import { messageOf, SetupError } from "../support/errors.ts";
import { LegacySse } from "./legacy-sse.ts";
import { refuse } from "./refuse.ts";
import { createServer, type ServerOptions } from "./server.ts";
import { streamable } from "./streamable.ts";
import { bearsToken } from "./token.ts";

const loopbackNames = ["localhost", "127.0.0.1", "[::1]"];

export interface HttpOptions {
  readonly host: string;
  readonly port: number;
  readonly token: string;
  /** Names beside the loopback ones. */
  readonly allowHost: readonly string[];
  readonly allowOrigin: readonly string[];
}

/** Streamable HTTP and legacy SSE on one port. Every request has its Host, Origin and token checked first. */
export async function listen(
  serverOptions: ServerOptions,
  { host, port, token, allowHost, allowOrigin }: HttpOptions,
): Promise<{ url: string; close: () => Promise<void> }> {
  const hostname = isIPv6(host) ? `[${host}]` : host;
  const own = ["0.0.0.0", "::"].includes(host) ? [] : [hostname];
  const hasRightHost = hostHeaderValidation([...loopbackNames, ...own, ...allowHost]);
  const hasRightOrigin = originValidation([...loopbackNames, ...allowOrigin]);
  const current = streamable(serverOptions);
  const legacy = new LegacySse(() => createServer(serverOptions));

  const route = async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    if (!hasRightHost(request, response) || !hasRightOrigin(request, response)) return;
    if (!bearsToken(request.headers.authorization, token)) {
      response.setHeader("WWW-Authenticate", 'Bearer realm="patchwarden"');
      return refuse(response, 401, "Send the server's token as `Authorization: Bearer TOKEN`.");
    }
    const [path = "", query] = (request.url ?? "").split("?");
    const place = path.replace(/\/$/, "");
    if (place === "/mcp") return await current.handle(request, response);
    if (place === "/sse" && request.method === "GET") return await legacy.open(response);
    if (place === "/messages" && request.method === "POST")
      return await legacy.post(request, response, new URLSearchParams(query));
    refuse(response, 404, "Use /mcp, or GET /sse and POST /messages/ for the legacy transport.");
  };

  const server = createHttpServer((request, response) => {
    route(request, response).catch((error: unknown) => {
      serverOptions.onError(error);
      response.destroy();
    });
  });
  await once(server.listen(port, host), "listening").catch((error: unknown) => {
    throw new SetupError("usage_error", `Cannot listen: ${messageOf(error)}. Choose another --port or --host.`);
  });
  return {
    url: `http://${hostname}:${(server.address() as AddressInfo).port}`,
    async close() {
      server.close().closeAllConnections();
      await current.close();
    },
  };
}
