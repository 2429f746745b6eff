import type { IncomingMessage, ServerResponse } from "node:http";
import { type Listening, type ListenOptions, listen, strangerCheck } from "../http/listener.ts";
import { bearsToken } from "../http/token.ts";
import { LegacySse } from "./legacy-sse.ts";
import { refuse } from "./refuse.ts";
import { createServer, type ServerOptions } from "./server.ts";
import { streamable } from "./streamable.ts";

/** Streamable HTTP and legacy SSE on one port. Every request has its Host, Origin and token checked first. */
export async function serveHttp(
  serverOptions: ServerOptions,
  { token, ...options }: ListenOptions & { token: string },
): Promise<Listening> {
  const whyStranger = strangerCheck(options);
  const current = streamable(serverOptions);
  const legacy = new LegacySse(() => createServer(serverOptions));

  const route = async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    const why = whyStranger(request.headers.host, request.headers.origin);
    if (why) return refuse(response, 403, why);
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

  const server = await listen(options, (request, response) => {
    route(request, response).catch((error: unknown) => {
      serverOptions.onError(error);
      response.destroy();
    });
  });
  return { url: server.url, close: () => server.close().finally(current.close) };
}
