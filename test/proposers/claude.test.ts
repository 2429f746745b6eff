import { readdirSync } from "node:fs";
import { afterEach, describe, expect, it, vi } from "vitest";
import { verifyReceipt } from "../../src/index.ts";
import { auditOf, broken, calc, proposal, read, repairCalc, right, statusesOf, wrong } from "../operations/calc.ts";
import { lacks } from "../support/parts.ts";
import { codesOf, folderWith, readRunFile } from "../support/project.ts";
import { serve } from "./server.ts";

const key = "sk-ant-made-up-for-a-test";
const usage = { input_tokens: 10, cache_read_input_tokens: 5, cache_creation_input_tokens: null, output_tokens: 7 };
const says = (text, stop_reason = "end_turn") => ({
  body: { type: "message", content: text ? [{ type: "text", text }] : [], stop_reason, usage },
});
const fixes = (files) => says(proposal(files, { cause: "It subtracts.", reasons: [] }));
const fails = (status, headers) => ({ status, headers, body: { type: "error", error: { message: `No, ${key}.` } } });

/** The real SDK, against a stand-in that gives these replies in turn. */
async function ask(replies, { apiKey = key, ...options } = {}) {
  const { url, requests } = await serve((response, at) => {
    const { status = 200, headers, body } = replies[Math.min(at, replies.length - 1)];
    response.writeHead(status, { "content-type": "application/json", "request-id": `req_${at}`, ...headers });
    if (body) response.end(JSON.stringify(body));
    else response.write("{");
  });
  vi.stubEnv("ANTHROPIC_BASE_URL", url);
  vi.stubEnv("ANTHROPIC_API_KEY", apiKey);
  const result = await repairCalc({ provider: "claude", ...options });
  return { result, requests, logged: auditOf(result).filter(({ event }) => event === "model_request") };
}

afterEach(() => vi.unstubAllEnvs());

describe.skipIf(lacks("sandbox"))("--provider claude", () => {
  it("asks for structured output, and logs the request with its id and usage", async () => {
    const { result, requests, logged } = await ask([fixes(right)], { model: "some-model" });
    expect(result).toMatchObject({ verdict: "verified", cause: "It subtracts." });
    expect(requests).toMatchObject([{ url: "/v1/messages" }]);
    expect(JSON.stringify(requests[0].headers)).toContain(key);
    expect(JSON.parse(requests[0].body)).toMatchObject({
      model: "some-model",
      output_config: { format: { type: "json_schema" } },
    });
    expect(logged).toMatchObject([
      { provider: "claude", request_id: "req_0", usage: { input_tokens: 15, output_tokens: 7 } },
    ]);
    expect(auditOf(result).at(-1)).toMatchObject({ event: "accepted", request_id: "req_0" });
    expect(readRunFile(result, "receipt.json")).toMatchObject({ model: "some-model", fixture_mode: false });
  });

  it("sends the source and the failing test, but no secret, sealed or unrelated file", async () => {
    const hidden = {
      ".env": "TOKEN=PRIVATE",
      "secrets.json": '"PRIVATE"',
      "deploy.yml": "PRIVATE",
      "hidden.py": "'PRIVATE'",
    };
    const repo = folderWith({ ...calc, ...hidden, ".gitignore": "local.py", "local.py": "'PRIVATE'" });
    const { requests } = await ask([fixes(wrong)], {
      repo,
      sealed: "hidden.py",
      maxAttempts: 1,
      issue: "See secrets.json.",
    });
    const sent = JSON.parse(requests[0].body).messages[0].content[0].text;
    expect(sent).toContain(broken);
    expect(sent).toContain(calc["check.sh"]);
    expect(requests[0].body).not.toMatch(/PRIVATE|hidden\.py|sk-ant/);
  });

  it("lands an edit that holds triple backticks", async () => {
    const source = `${right}# \`\`\`sh\n# add 1 2\n# \`\`\`\n`;
    const { result } = await ask([fixes(source)]);
    expect(readdirSync(`${result.out}/selected`)).toEqual(["calc.sh"]);
    expect(read(result.out, "selected/calc.sh")).toBe(source);
  });

  it.each([
    ["max_tokens", /truncated/],
    ["end_turn", /malformed/],
  ])("applies nothing of a reply cut off with %s, and counts its usage", async (stop, message) => {
    const { result, logged } = await ask([says(proposal(right).slice(0, -9), stop)], { maxAttempts: 1 });
    expect(result.candidates).toMatchObject([{ paths: [], reasons: [{ message: expect.stringMatching(message) }] }]);
    expect(codesOf(result)[0]).toBe("nothing_judged");
    expect(logged).toMatchObject([{ outcome: stop, usage: { output_tokens: 7 } }]);
  });

  it("does not ask again after a refusal", async () => {
    const { result, requests, logged } = await ask([says("", "refusal")]);
    expect(requests).toHaveLength(1);
    expect(logged).toMatchObject([{ outcome: "refusal" }]);
    expect(result.reasons.at(-1).message).toContain("refused");
  });

  it("logs a 429 as a request of its own, waits as told, and keeps the earlier feedback", async () => {
    const { result, requests, logged } = await ask([fixes(wrong), fails(429, { "retry-after": "2" }), fixes(right)]);
    expect(statusesOf(result)).toEqual(["public_test_failed", "provider_error", "passed"]);
    expect(logged.map(({ request_id, outcome }) => `${request_id} ${outcome}`)).toEqual([
      "req_0 end_turn",
      "req_1 http_429",
      "req_2 end_turn",
    ]);
    expect(requests).toHaveLength(3);
    expect(requests[2].at - requests[1].at).toBeGreaterThan(1900);
    expect(requests[2].body).toContain("still_failing");
  });

  it("stops at a bad key, records no key, and signs the log only once every request is in it", async () => {
    const { result, requests, logged } = await ask([{}, {}, fails(401)], { samples: 4, workers: 3 });
    expect(codesOf(result)).toEqual(["provider_unavailable"]);
    expect([requests.length, logged.length]).toEqual([3, 3]);
    expect(auditOf(result).at(-1).event).toBe("stopped");
    for (const name of ["audit.jsonl", "evidence.json", "receipt.json", "report.md"])
      expect(read(result.out, name)).not.toContain(key);
    expect((await verifyReceipt({ dir: result.out })).valid).toBe(true);
  });

  it.each([
    ["is no message", { body: { hello: "gateway" } }, /not a Messages API reply/],
    ["stalls", {}, /--proposer-timeout/],
  ])("survives an answer that %s", async (_, reply, message) => {
    const { result, logged } = await ask([reply], { maxAttempts: 1, proposerTimeout: reply.body ? 60 : 1 });
    expect(result.candidates[0].reasons).toMatchObject([
      { code: "provider_error", message: expect.stringMatching(message) },
    ]);
    expect(logged).toHaveLength(1);
  });

  it("runs nothing without a key", async () => {
    const { result, requests } = await ask([fixes(right)], { apiKey: "" });
    expect(result).toMatchObject({ reasons: [{ code: "provider_unavailable" }], sandbox: null });
    expect(requests).toEqual([]);
  });
});
