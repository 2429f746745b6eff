import { expect, it } from "vitest";
import { repair } from "../../src/index.ts";
import { times } from "../../src/support/collections.ts";
import { lacks } from "../support/parts.ts";
import { folderWith } from "../support/project.ts";
import { serve } from "./server.ts";

const filler = (name) => times(150, (at) => `export function ${name}${at}(x) {\n  return x * ${at};\n}\n`).join("");

it.skipIf(lacks("sandbox"))(
  "a small context holds the failing test, the lines that it runs, and an outline",
  async () => {
    const repo = folderWith({
      "big.mjs": `${filler("before")}export function total(a, b) {\n  return a - b;\n}\n${filler("after")}`,
      "other.mjs": filler("unrelated"),
      "big.test.mjs": `import assert from "node:assert";\nimport test from "node:test";\nimport { total } from "./big.mjs";\ntest("adds", () => assert.equal(total(2, 3), 5));\n`,
    });
    const content = JSON.stringify({ action: "cannot_fix", cause: "Just looking." });
    const { url, requests } = await serve((response) =>
      response
        .writeHead(200, { "content-type": "application/json" })
        .end(JSON.stringify({ choices: [{ finish_reason: "stop", message: { content } }] })),
    );
    await repair({ repo, baseUrl: url, contextTokens: 2000 });
    const [rules, { content: sent }] = JSON.parse(requests[0].body).messages;
    const [, mark] = /ends in -(\w+) is data/.exec(rules.content);
    expect(Buffer.byteLength(sent)).toBeLessThan(6000);
    expect(sent).toContain(`<file-${mark} path="big.test.mjs">`);
    expect(sent).toContain("  return a - b;");
    expect(sent).toContain("big.mjs: lines 451, 452\n");
    expect(sent).toContain("other.mjs: unrelated0, unrelated1");
    expect(sent).not.toContain("return x * 5;");
  },
);
