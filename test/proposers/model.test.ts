import { readdirSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, it, vi } from "vitest";
import { disclosureOf } from "../../src/cli/progress.ts";
import { verifyReceipt } from "../../src/index.ts";
import { auditOf, broken, calc, proposal, read, repairCalc, right, statusesOf, wrong } from "../operations/calc.ts";
import { cli } from "../support/cli.ts";
import { lacks } from "../support/parts.ts";
import { codesOf, folderWith, git, readRunFile } from "../support/project.ts";
import { serve } from "./server.ts";

const key = "sk-ant-made-up-for-a-test";
const usage = { input_tokens: 10, cache_read_input_tokens: 5, cache_creation_input_tokens: null, output_tokens: 7 };
const says = (text, stop_reason = "end_turn") => ({
  body: { type: "message", content: text ? [{ type: "text", text }] : [], stop_reason, usage },
});
const fixes = (files) => says(proposal(files, { cause: "It subtracts.", reasons: [] }));
const replies = (fields) => says(JSON.stringify(fields));
const fails = (status, headers) => ({ status, headers, body: { type: "error", error: { message: `No, ${key}.` } } });
const requestsIn = (result) => auditOf(result).filter(({ event }) => event === "model_request");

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
  return { result, requests, logged: requestsIn(result) };
}

/** The same over Chat Completions, with these choices. */
async function askChat(choices, options) {
  const { url, requests } = await serve((response, at) => {
    const body = { choices: [choices[at]], usage: { prompt_tokens: 10, completion_tokens: 7 } };
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(body));
  });
  const result = await repairCalc({ baseUrl: url, ...options });
  return { result, requests, logged: requestsIn(result) };
}

afterEach(() => vi.unstubAllEnvs());

describe.skipIf(lacks("sandbox"))("a model as proposer", () => {
  it("says on stderr where source goes, even with --json", async () => {
    const { url } = await serve((response) => response.writeHead(401).end("{}"));
    const args = ["repair", folderWith(calc), "--public-test", "check.sh", "--json"];
    const { stderr } = await cli(args, { env: { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: key } });
    expect(stderr).toMatch(/^Using claude .* since ANTHROPIC_API_KEY is set .*: source goes to .*127\.0\.0\.1/);
  });

  it("holds a small local model to edits of the source, and varies its later answers", async () => {
    const { url, requests } = await serve((response, at) => {
      const content = proposal(at === 0 ? wrong : right);
      const choices = [{ finish_reason: "stop", message: { content } }];
      response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify({ choices }));
    });
    expect(await repairCalc({ baseUrl: url })).toMatchObject({ verdict: "verified" });
    await repairCalc({ baseUrl: url, contextTokens: 20_000 });
    const [first, second, roomy] = requests.map(({ body }) => JSON.parse(body));
    const fieldsOf = (request) => request.response_format.json_schema.schema.properties;
    expect(Object.keys(fieldsOf(first))).toEqual(["cause", "action", "edits", "read"]);
    expect(fieldsOf(first).edits.items.properties.path.enum).toEqual(["calc.sh"]);
    expect(second.temperature).toBeGreaterThan(first.temperature);
    expect(fieldsOf(roomy)).toHaveProperty("files");
  });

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

  it("field case: lands the whole of an edit to a docstring that holds a triple-backtick block", async () => {
    const docstring = (call) => `"""Use it so:\n\n\`\`\`python\nother.py\n${call}\n\`\`\`\n"""\n`;
    const [before, after] = [docstring("add(1)"), docstring("add(1, 2)")];
    const block = (path, search, replace) =>
      `${path}\n\`\`\`\n<<<<<<< SEARCH\n${search}=======\n${replace}>>>>>>> REPLACE\n\`\`\`\n`;
    const reply = `Here:\n\n${block("usage.py", before, after)}\n${block("calc.sh", broken, right)}`;
    const { result } = await ask([says(reply)], { repo: folderWith({ ...calc, "usage.py": before }) });
    expect(result.verdict).toBe("verified");
    // The winner is trimmed to what the test needs, so the reply's own patch is applied here.
    git(result.root, "apply", join(result.out, "candidates/0.patch"));
    expect(readdirSync(result.root).sort()).toEqual(["calc.sh", "check.sh", "usage.py"]);
    expect([read(result.root, "usage.py"), read(result.root, "calc.sh")]).toEqual([after, right]);
  });

  it("field case: applies nothing of a reply that ends mid-edit, with length or with stop, and counts both", async () => {
    const edits = [right, "# More.\n"].map((replace) => ({ path: "calc.sh", search: broken, replace }));
    const message = { content: JSON.stringify({ edits }).slice(0, -9) };
    const { result, logged } = await askChat(
      ["length", "stop"].map((finish_reason) => ({ finish_reason, message })),
      { maxAttempts: 2, apply: true },
    );
    expect(result.candidates).toMatchObject(
      [/truncated/, /malformed/].map((why) => ({ paths: [], reasons: [{ message: expect.stringMatching(why) }] })),
    );
    expect([codesOf(result)[0], result.applied, read(result.root, "calc.sh")]).toEqual([
      "nothing_judged",
      false,
      broken,
    ]);
    expect(logged.map(({ outcome }) => outcome)).toEqual(["length", "stop"]);
    expect(result.spend).toMatchObject({ requests: 2, input_tokens: 20, output_tokens: 14 });
  });

  it("field case: records an HTTP 200 with a refusal and no text as refused, and does not ask again", async () => {
    const refusal = { finish_reason: "stop", message: { content: null, refusal: "I cannot help." } };
    const { result, requests, logged } = await askChat([refusal], { maxAttempts: 3 });
    expect(requests).toHaveLength(1);
    expect(logged).toMatchObject([{ outcome: "refusal", usage: { output_tokens: 7 } }]);
    expect(result.reasons.at(-1).message).toContain("refused (I cannot help.)");
  });

  it("logs a 429 as a request of its own, which uses up no attempt", async () => {
    const { result, requests, logged } = await ask([fixes(wrong), fails(429, { "retry-after": "0" }), fixes(right)]);
    expect(statusesOf(result)).toEqual(["public_test_failed", "passed"]);
    expect(logged.map(({ request_id, outcome }) => `${request_id} ${outcome}`)).toEqual([
      "req_0 end_turn",
      "req_1 http_429",
      "req_2 end_turn",
    ]);
    expect(requests).toHaveLength(3);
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

  it("says which provider the key chose before it sends anything, and heeds no file of the project", async () => {
    const events = [];
    const { url, requests } = await serve((response) => {
      events.push({ type: "request" });
      response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(fixes(right).body));
    });
    const decoy = await serve((response) => response.end());
    vi.stubEnv("ANTHROPIC_BASE_URL", url);
    vi.stubEnv("ANTHROPIC_API_KEY", key);
    const repo = folderWith({ ...calc, ".env": `ANTHROPIC_BASE_URL=${decoy.url}\nPATCHWARDEN_PROVIDER=openai\n` });
    await repairCalc({ repo }, { onEvent: (event) => events.push(event) });
    const lines = events.flatMap((event) => (event.type === "request" ? "sent" : (disclosureOf(event) ?? [])));
    expect(lines).toEqual([expect.stringMatching(`claude.*ANTHROPIC_API_KEY.*${url}`), "sent"]);
    expect([requests.length, decoy.requests.length]).toEqual([1, 0]);
  });

  it("sends the files that it asks for, after an unchanged shared part, but none that is withheld", async () => {
    const withheld = { ".env": "PRIVATE", "local.py": "PRIVATE", "tests/id_rsa": "PRIVATE", "hidden.py": "'PRIVATE'" };
    const repo = folderWith({ ...calc, ...withheld, ".gitignore": "local.py", "rates.yml": "one\ntwo\nthree\n" });
    const wishes = ["rates.yml:2-2", "../outside", ...Object.keys(withheld)];
    const { requests } = await ask([replies({ action: "read_files", read: wishes }), fixes(wrong)], {
      repo,
      sealed: "hidden.py",
      maxAttempts: 1,
    });
    const [first, second] = requests.map(({ body }) => JSON.parse(body).messages[0].content);
    expect(second[0]).toEqual({ ...first[0], cache_control: { type: "ephemeral" } });
    expect(second[1].text).toMatch(/path="rates.yml" lines="2-2 of 3">\ntwo\n</);
    expect(requests[1].body).not.toContain("PRIVATE");
  });

  it("hands an unmatched edit back with the nearest lines, then reports the cause and the spend", async () => {
    const editing = (search) =>
      replies({ cause: "It subtracts.", edits: [{ path: "calc.sh", search, replace: "$1 + $2" }] });
    const { result, requests } = await ask([editing("$1 minus $2"), editing("$1 - $2")], { price: ["2,10,1"] });
    expect(JSON.parse(requests[1].body).messages[0].content[1].text).toContain(`1| ${broken}`);
    const spend = { requests: 2, input_tokens: 30, output_tokens: 14, cost_usd: expect.closeTo(190e-6, 9) };
    expect(result).toMatchObject({ verdict: "verified", spend });
    expect(readRunFile(result, "receipt.json").spend).toEqual(result.spend);
    expect(read(result.out, "report.md")).toMatch(/^# .*\n\n## Cause\n\nIt subtracts(.|\n)*## Spend\n\n2 requests/);
  });

  it("ends in needs_review when it says that the test is wrong", async () => {
    const { result, requests } = await ask([replies({ action: "test_is_wrong", cause: "The README says minus." })]);
    expect(result).toMatchObject({
      verdict: "needs_review",
      reasons: [{ code: "test_disputed", message: expect.stringContaining("The README says minus.") }],
    });
    expect(requests).toHaveLength(1);
  });

  it("stops asking once --max-tokens leaves too little", async () => {
    const costly = { body: { ...fixes(wrong).body, usage: { input_tokens: 2000, output_tokens: 5000 } } };
    const { result, requests } = await ask([costly], { maxTokens: 10_000, samples: 5, workers: 2 });
    expect(requests).toHaveLength(1);
    expect(JSON.parse(requests[0].body).max_tokens).toBeLessThan(8000);
    expect(result.reasons[0]).toMatchObject({
      code: "budget_exhausted",
      message: expect.stringContaining("--max-tokens"),
    });
  });

  it("stops asking once two samples agree on a verified fix", async () => {
    let judged = 0;
    const twoJudged = Promise.withResolvers();
    const { url, requests } = await serve(async (response, at) => {
      if (at >= 2) await twoJudged.promise;
      response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(fixes(right).body));
    });
    vi.stubEnv("ANTHROPIC_BASE_URL", url);
    vi.stubEnv("ANTHROPIC_API_KEY", key);
    const onEvent = ({ type }) => type === "judged" && ++judged === 2 && twoJudged.resolve();
    const result = await repairCalc({ provider: "claude", samples: 9, workers: 1 }, { onEvent });
    expect([result.verdict, requests.length, result.candidates.length]).toEqual(["verified", 3, 3]);
  });

  it("runs nothing without a key", async () => {
    const { result, requests } = await ask([fixes(right)], { apiKey: "" });
    expect(result).toMatchObject({ reasons: [{ code: "provider_unavailable" }], sandbox: null });
    expect(requests).toEqual([]);
  });
});
