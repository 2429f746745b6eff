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
