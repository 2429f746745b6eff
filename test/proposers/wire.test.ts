import { afterEach, describe, expect, it, vi } from "vitest";
import { fullForm } from "../../src/proposers/model/forms.ts";
import { chatWire } from "../../src/proposers/wire/chat.ts";
import { connect } from "../../src/proposers/wire/connect.ts";
import { retryAfterMs } from "../../src/proposers/wire/failure.ts";
import { messagesWire } from "../../src/proposers/wire/messages.ts";
import { responsesWire } from "../../src/proposers/wire/responses.ts";
import { Purse } from "../../src/search/purse.ts";
import { completion, message, response, serve } from "./server.ts";

const key = "sk-made-up-for-a-test";
const question = { instructions: "RULES", shared: "SHARED", own: "OWN", schema: fullForm.schema };

const protocols = {
  Messages: {
    open: () => messagesWire({ model: "claude-haiku-4-5-20251001", proposerTimeout: 60 }),
    url: "/v1/messages",
    request: {
      model: "claude-haiku-4-5-20251001",
      max_tokens: 2000,
      output_config: { format: { type: "json_schema" } },
    },
    complete: (text) => message("end_turn", text),
    truncated: message("max_tokens", "{"),
    refused: message("refusal"),
  },
  Responses: {
    open: () => responsesWire({ model: "gpt-5.6-terra", proposerTimeout: 60 }),
    url: "/v1/responses",
    request: { model: "gpt-5.6-terra", max_output_tokens: 2000, store: false, text: { format: { strict: true } } },
    complete: (text) => response([{ type: "output_text", text }]),
    truncated: response([{ type: "output_text", text: "{" }], "max_output_tokens"),
    refused: response([{ type: "refusal", refusal: "No." }]),
  },
  "Chat Completions": {
    open: (url, options = { apiKeyEnv: "OPENAI_API_KEY" }) =>
      chatWire({ baseUrl: `${url}/v1`, proposerTimeout: 60, ...options }),
    url: "/v1/chat/completions",
    request: { max_tokens: 2000, response_format: { type: "json_schema" } },
    complete: (content) => completion("stop", { content }),
    truncated: completion("length", { content: "{" }),
    refused: completion("stop", { content: null, refusal: "No." }),
  },
};
const fails = (status, headers, code) => ({ status, headers, body: { error: { code, message: `No, ${key}.` } } });

/** The real SDK, against a stand-in that gives these answers in turn. One with no body stalls. */
async function standIn(open, answers, { timeoutSeconds = 60, onArrival } = {}) {
  const { url, requests } = await serve((out, at) => {
    const { status = 200, headers, body } = answers[Math.min(at, answers.length - 1)];
    const id = `req_${at}`;
    out.writeHead(status, { "content-type": "application/json", "request-id": id, "x-request-id": id, ...headers });
    if (body) out.end(JSON.stringify(body));
    else out.write("{");
    onArrival?.();
  });
  const variables = {
    ANTHROPIC_BASE_URL: url,
    OPENAI_BASE_URL: `${url}/v1`,
    ANTHROPIC_API_KEY: key,
    OPENAI_API_KEY: key,
  };
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  const [purse, logged] = [new Purse({}), []];
  const model = connect(open(url), { purse, replyTokens: 2000, timeoutSeconds });
  const ask = (signal = new AbortController().signal) =>
    model.ask(question, { signal, onRequest: (one) => logged.push(one) });
  return { ask, requests, logged, purse };
}

afterEach(() => vi.unstubAllEnvs());

describe.each(Object.entries(protocols))("%s", (_, { open, url, request, complete, truncated, refused }) => {
  const usage = { input_tokens: 15, output_tokens: 7, cache_read_tokens: 5 };

  it("sends the shared part first, and gives the text, the id and the usage, with no made-up cost", async () => {
    const { ask, requests } = await standIn(open, [{ body: complete(`Hello ${key}`) }]);
    const text = expect.stringMatching(/^Hello \[\w+_API_KEY\]$/);
    expect(await ask()).toMatchObject({ ending: "complete", text, requestId: "req_0", usage, cost: undefined });
    expect(requests).toMatchObject([{ url, body: expect.stringMatching(/RULES.*SHARED.*OWN/) }]);
    expect(JSON.parse(requests[0].body)).toMatchObject(request);
    expect(JSON.stringify(requests[0].headers)).toContain(key);
  });

  it.each([
    ["truncated", truncated],
    ["refused", refused],
    ["failed", complete("")],
  ])("counts a reply that is %s, and does not retry it", async (ending, body) => {
    const { ask, requests } = await standIn(open, [{ body }]);
    expect(await ask()).toMatchObject({ ending, usage });
    expect(requests).toHaveLength(1);
  });

  it("waits as a 429 says, and retries a 5xx", async () => {
    const answers = [
      fails(429, { "retry-after": "0.2" }),
      fails(503, { "retry-after": "0" }),
      { body: complete("Hi") },
    ];
    const { ask, requests, logged } = await standIn(open, answers);
    expect(await ask()).toMatchObject({ text: "Hi", requestId: "req_2" });
    expect(logged).toMatchObject([{ outcome: "http_429", requestId: "req_0" }, { outcome: "http_503" }, {}]);
    expect(requests[1].at - requests[0].at).toBeGreaterThanOrEqual(190);
  });

  it("gives up after two retries, and shows no key", async () => {
    const { ask, requests } = await standIn(open, [fails(500, { "retry-after": "0" })]);
    expect(await ask()).toMatchObject({ ending: "failed", problem: expect.not.stringContaining(key) });
    expect(requests).toHaveLength(3);
  });

  it("stops at a bad key", async () => {
    const { ask, requests } = await standIn(open, [fails(401)]);
    await expect(ask()).rejects.toMatchObject({
      code: "provider_unavailable",
      message: expect.not.stringContaining(key),
    });
    expect(requests).toHaveLength(1);
  });

  it("times out on a body that stalls, and holds what it may have cost", async () => {
    const { ask, purse } = await standIn(open, [{}], { timeoutSeconds: 0.2 });
    expect((await ask()).problem).toContain("--proposer-timeout");
    expect(purse.spend.unreported_tokens).toBeGreaterThan(2000);
  });

  it("is cancelled in flight", async () => {
    const cancel = new AbortController();
    const { ask, logged } = await standIn(open, [{}], { onArrival: () => cancel.abort(new Error("Stop.")) });
    await expect(ask(cancel.signal)).rejects.toThrow("Stop.");
    expect(logged).toMatchObject([{ outcome: "no_answer" }]);
  });
});

it("sends a --base-url server nothing from OPENAI_*", async () => {
  const { open, complete } = protocols["Chat Completions"];
  vi.stubEnv("OPENAI_ORG_ID", key);
  vi.stubEnv("OPENAI_CUSTOM_HEADERS", `x-token: ${key}`);
  const { ask, requests } = await standIn((url) => open(url, {}), [{ body: { ...complete("Hi"), usage: undefined } }]);
  expect(await ask()).toMatchObject({ text: "Hi", usage: undefined });
  expect(JSON.stringify(requests)).not.toMatch(/sk-made|authorization/);
});

it("asks a --base-url server for a low temperature, until it says that it takes none", async () => {
  const { open, complete } = protocols["Chat Completions"];
  const objects = { status: 400, body: { error: { message: "Unsupported value: 'temperature'." } } };
  const { ask, requests } = await standIn(open, [objects, { body: complete("Hi") }]);
  expect([await ask(), await ask()]).toMatchObject([{ text: "Hi" }, { text: "Hi" }]);
  expect(requests.map(({ body }) => JSON.parse(body).temperature)).toEqual([0.1, undefined, undefined]);
});

it("does not retry an account with no credit", async () => {
  const { ask } = await standIn(protocols.Responses.open, [fails(429, {}, "insufficient_quota")]);
  await expect(ask()).rejects.toThrow(/credit/);
});

it("reads retry-after as milliseconds or a date, and passes over nonsense", () => {
  expect(retryAfterMs(new Headers({ "retry-after-ms": "250", "retry-after": "1" }))).toBe(250);
  expect(retryAfterMs(new Headers({ "retry-after": new Date(Date.now() + 30_000).toUTCString() }))).toBeGreaterThan(
    20_000,
  );
  expect(retryAfterMs(new Headers({ "retry-after": "soon" }))).toBeUndefined();
});
