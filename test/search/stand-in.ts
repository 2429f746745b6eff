import { onTestFinished, vi } from "vitest";
import { repair } from "../../src/index.ts";
import { serve } from "../proposers/server.ts";

export const sizing = (body) => `exports.size = (n) => ${body};\n`;
export const testOf = (cases) =>
  `const { test } = require("node:test");\nconst assert = require("node:assert");\nconst lib = require("../lib.js");\n${Object.entries(
    cases,
  )
    .map(([name, check]) => `test(${JSON.stringify(name)}, () => { ${check}; });\n`)
    .join("")}`;
export const sizeIs = (given, wanted) => `assert.strictEqual(lib.size(${given}), ${wanted})`;
export const project = { "lib.js": sizing("n"), "test/lib.test.js": testOf({ negative: sizeIs(-2, 2) }) };
export const fix = (content, path = "lib.js") => ({ cause: "The sign stays.", files: [{ path, content }] });

/** The real SDK, against a stand-in that gives these answers in turn. A number is an HTTP error. */
export async function repairWith(answers, options) {
  const { url, requests } = await serve((response, at) => {
    const answer = answers[at] ?? 400;
    const isError = typeof answer === "number";
    const content = [{ type: "text", text: JSON.stringify(answer) }];
    const usage = { input_tokens: 10, output_tokens: answer.tokens ?? 7 };
    const body = isError ? { error: { message: "No." } } : { type: "message", content, stop_reason: "end_turn", usage };
    response.writeHead(isError ? answer : 200, { "content-type": "application/json" }).end(JSON.stringify(body));
  });
  vi.stubEnv("ANTHROPIC_BASE_URL", url);
  vi.stubEnv("ANTHROPIC_API_KEY", "sk-ant-made-up-for-a-test");
  onTestFinished(() => void vi.unstubAllEnvs());
  return { result: await repair({ provider: "claude", workers: 1, ...options }), requests };
}
