import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { InMemoryTransport, parseJSONRPCMessage, readRequestBody } from "@modelcontextprotocol/server";
import { Hono } from "hono";
import { streamSSE } from "hono/streaming";
import { keepAliveMs } from "../http/listener.ts";
import { JobError } from "../jobs/job-error.ts";
import { createServer, type ServerOptions } from "./server.ts";

const mostStreams = 256;

/** The transport of 2024: a stream at `/sse`, and requests posted to `/messages/`. */
export function legacySse(options: ServerOptions): Hono {
  const sessions = new Map<string, InMemoryTransport>();
  return new Hono()
    .get("/sse", (http) => {
      const { method, signal } = http.req.raw;
      // Nobody would read the stream that a HEAD opens.
      if (method !== "GET") return http.notFound();
      if (sessions.size >= mostStreams) throw new JobError("unavailable", "Too many streams are open. Close one.");
      const [id, [client, server]] = [randomUUID(), InMemoryTransport.createLinkedPair()];
      sessions.set(id, client);
      return streamSSE(http, async (stream) => {
        client.onmessage = (message) => void stream.writeSSE({ event: "message", data: JSON.stringify(message) });
        await createServer(options).connect(server);
        void stream.writeSSE({ event: "endpoint", data: `/messages/?sessionId=${id}` });
        while (await sleep(keepAliveMs, true, { signal }).catch(() => false)) void stream.write(":\n\n");
        sessions.delete(id);
        await client.close();
      });
    })
    .post("/messages", async (http) => {
      const client = sessions.get(http.req.query("sessionId") ?? "");
      if (!client) throw new JobError("not_found", "There is no such session. Open /sse again.");
      const body = await readRequestBody(http.req.raw);
      if (body.tooLarge) throw new JobError("input_too_large", "The body is over the limit of 4 MiB. Send less.");
      try {
        await client.send(parseJSONRPCMessage(JSON.parse(body.text)));
      } catch {
        throw new JobError("usage_error", "The body is no JSON-RPC message.");
      }
      return http.text("Accepted", 202);
    });
}
