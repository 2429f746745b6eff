import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** A loopback server for one test. `answer` gets each response, with the request's number from 0. */
export async function serve(answer) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = await text(request);
    answer(response, requests.push({ url: request.url, headers: request.headers, body, at: Date.now() }) - 1);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}

// A reply in each protocol: Messages, Responses and Chat Completions.

export const message = (stop_reason, text) => ({
  type: "message",
  stop_reason,
  content: text ? [{ type: "text", text }] : [],
  usage: { input_tokens: 10, cache_read_input_tokens: 5, output_tokens: 7 },
});
export const response = (content, cutBy) => ({
  object: "response",
  status: cutBy ? "incomplete" : "completed",
  incomplete_details: cutBy ? { reason: cutBy } : null,
  output: [
    { type: "reasoning", summary: [] },
    { type: "message", role: "assistant", content },
  ],
  usage: { input_tokens: 15, output_tokens: 7, input_tokens_details: { cached_tokens: 5 } },
});
export const completion = (finish_reason, said) => ({
  object: "chat.completion",
  choices: [{ index: 0, finish_reason, message: { role: "assistant", ...said } }],
  usage: { prompt_tokens: 15, completion_tokens: 7, prompt_tokens_details: { cached_tokens: 5 } },
});
