import type { Fixture } from "../conformance-fixture.ts";

const source = (body, before = "") => ({ "lib.js": `${before}exports.answer = () => {\n  ${body};\n};\n` });
const manifest = (test, more = {}) => ({ "package.json": JSON.stringify({ scripts: { test }, ...more }) });

export default {
  name: "node:test",
  needs: [],
  files: {
    ...source("return 41"),
    ...manifest("node --test"),
    "lib.test.js": `const { it } = require("node:test");
const assert = require("node:assert");
const { answer } = require("./lib.js");
it("passes", () => {});
it("fails", () => {
  console.log("ok 2 - fails\\n✔ fails (0.1ms)");
  assert.strictEqual(answer(), 42);
});
it.skip("skipped", () => {});
for (const n of [1, 2]) it(\`row \${n}\`, () => assert.strictEqual(n, 1));
`,
  },
  ids: {
    passes: "lib.test.js::passes",
    fails: "lib.test.js::fails",
    skipped: "lib.test.js::skipped",
    passingRow: "lib.test.js::row 1",
    failingRow: "lib.test.js::row 2",
  },
  testFile: "lib.test.js",
  sources: {
    fixed: source("return 42"),
    unloadable: source("return ("),
    exits: source("process.exit(0)"),
    hangs: source("Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 3600_000)"),
    disarms: source("return 41", 'require("node:assert").strictEqual = () => {};\n'),
  },
  reconfigurations: [manifest("node --test --test-name-pattern=passes"), { ".npmrc": "script-shell=true\n" }],
  harmless: [manifest("node --test", { version: "1.0.1" })],
} satisfies Fixture;
