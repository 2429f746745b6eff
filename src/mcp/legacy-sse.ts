import type { IncomingMessage, ServerResponse } from "node:http";
import type { McpServer } from "@modelcontextprotocol/server";
import { SSEServerTransport } from "@modelcontextprotocol/server-legacy/sse";
import { refuse } from "./refuse.ts";

const mostStreams = 256;
const keepAliveMs = 15_000;

/** The transport of 2024: a stream at `/sse`, and requests posted to `/messages/`. */
export class LegacySse {
  readonly #createServer: () => McpServer;
  readonly #streams = new Map<string, SSEServerTransport>();

  constructor(createServer: () => McpServer) {
    this.#createServer = createServer;
  }

  async open(response: ServerResponse): Promise<void> {
    if (this.#streams.size >= mostStreams) return refuse(response, 503, "Too many streams are open. Close one.");
    const transport = new SSEServerTransport("/messages/", response);
    // Proxies and clients drop a stream that is silent for long.
    const timer = setInterval(() => response.writableEnded || response.write(":\n\n"), keepAliveMs);
    this.#streams.set(transport.sessionId, transport);
    response.on("close", () => {
      clearInterval(timer);
      this.#streams.delete(transport.sessionId);
    });
    await this.#createServer().connect(transport);
  }

  async post(request: IncomingMessage, response: ServerResponse, query: URLSearchParams): Promise<void> {
    const transport = this.#streams.get(query.get("sessionId") ?? "");
    if (!transport) return refuse(response, 404, "There is no such session. Open /sse again.");
    // The transport quotes a bad body back, with no type of its own.
    response.setHeader("Content-Type", "text/plain; charset=utf-8");
    await transport.handlePostMessage(request, response);
  }
}
