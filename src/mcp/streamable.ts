import { randomUUID } from "node:crypto";
import { createMcpHandler, type McpRequestContext, type McpServer } from "@modelcontextprotocol/server";
import { createServer, type ServerOptions } from "./server.ts";

const sessionHeader = "mcp-session-id";

export interface Streamable {
  fetch(request: Request): Promise<Response>;
  close(): Promise<void>;
}

/**
 * A client of 2026 cancels a call by hanging up. An older one says so in another request, which reaches another
 * server object and names the call by a number that other clients use too. So an older client is given a session id,
 * which has no other meaning and no state behind it.
 */
export function streamable(options: ServerOptions): Streamable {
  const underWay = new Map<string, AbortController>();
  const serverFor = ({ era, requestInfo }: McpRequestContext): McpServer => {
    const session = era === "legacy" && requestInfo?.headers.get(sessionHeader);
    if (!session) return createServer(options);
    const server = createServer(options, async (id, call) => {
      const [key, control] = [`${session} ${id}`, new AbortController()];
      underWay.set(key, control);
      return await call(control.signal).finally(() => underWay.delete(key));
    });
    server.server.setNotificationHandler("notifications/cancelled", ({ params }) =>
      underWay.get(`${session} ${params.requestId}`)?.abort(),
    );
    return server;
  };
  const handler = createMcpHandler(serverFor);
  return {
    close: handler.close,
    async fetch(request) {
      const response = await handler.fetch(request);
      // Only the newer protocol names the method in a header.
      if (!request.headers.has(sessionHeader) && !request.headers.has("mcp-method"))
        response.headers.set(sessionHeader, randomUUID());
      return response;
    },
  };
}
