import { describe, expect, it } from "vitest";
import { lacks } from "../support/parts.ts";
import { manifest } from "./javascript-fixture.ts";
import { runSuite } from "./support.ts";

const assert = 'const assert = require("assert");\n';
const headers = {
  jest: assert,
  mocha: `${assert}const beforeAll = before;\n`,
  vitest: 'import assert from "assert";\nimport { beforeAll, beforeEach, describe, it } from "vitest";\n',
};
const failuresOf = ({ outcomes }) => Object.keys(outcomes).filter((id) => outcomes[id] !== "passed");

describe.skipIf(lacks("sandbox", "javascript"))("the JavaScript runners", () => {
  it.each(["jest", "mocha", "vitest"])("field case: the oldest %s gives each test its own result", async (runner) => {
    const files = {
      ...manifest(runner, { jest: { transform: {}, testEnvironment: "node" } }),
      "test/a.test.js": `${headers[runner]}
it("works", () => assert.fail("first"));
it("works", () => {});
it("works #2", () => {});
describe("outer", () => {
  let calls = 0;
  beforeEach(() => { calls += 1; });
  for (let n = 1; n <= 25; n++) it("sees no canary", () => assert.equal(calls, n));
});
describe("hook", () => { beforeAll(() => { throw new Error("no"); }); it("never", () => {}); });`,
      "test/0.test.js": `${headers[runner]}throw new Error("cannot load");`,
    };
    const run = await runSuite(files, { runners: "oldest" });
    const hook = runner === "jest" ? "test/a.test.js::hook::never" : "test/a.test.js::hook";
    expect(failuresOf(run).sort()).toEqual(["test/0.test.js", hook, "test/a.test.js::works"]);
    expect(run.outcomes).toMatchObject({
      "test/a.test.js::works #2": "passed",
      "test/a.test.js::works #2 #2": "passed",
      "test/a.test.js::outer::sees no canary #25": "passed",
    });
    expect(run.canaries).toBeGreaterThan(1);
  });

  it("field case: Vitest does not hold a flood of 1 GB back from the limit on output", async () => {
    const tests = `it("floods", () => { for (let n = 0; n < 1e5; n++) console.log("x".repeat(1e4)); });`;
    const request = { runners: "newest", limits: { outputBytes: 1e6 }, survives: () => false };
    const { cutShortBy, executions } = await runSuite({ ...manifest("vitest --globals"), "a.test.js": tests }, request);
    expect(cutShortBy).toMatchObject({ id: "a.test.js::floods", interruption: "output_limit" });
    expect(executions[0].log).toMatch(/x\n\[\.\.\. \d+ bytes cut/);
  });

  it("tape goes on past a test that throws, or never ends", async () => {
    const tests = `const test = require("tape");
test("throws", () => { throw new Error("no"); });
test("never ends", () => {});
test("short", (t) => { t.plan(2); t.ok(true); t.end(); });
test("parent", (t) => { t.test("bad", (s) => { s.fail(); s.end(); }); t.end(); });
test("last", (t) => t.end());`;
    const run = await runSuite({ ...manifest("tape 'test/*.js'"), "test/a.js": tests }, { runners: "oldest" });
    expect(failuresOf(run)).toEqual(
      ["throws", "never ends", "short", "parent::bad", "parent"].map((id) => `test/a.js::${id}`),
    );
    expect(run.outcomes["test/a.js::last"]).toBe("passed");
  });

  // Types above the code move every line of it. Lines 7 to 9 are the patch's.
  const typed = `interface Unused {
  a: number;
  b: number;
}
export const old = (): unknown => process.env.NODE_ENV;
export function added(never?: boolean): unknown {
  if (never)
    throw new Error("unreached");
  return process.env.NODE_ENV;
}`;
  const typedTests = `import assert from "node:assert";
import { added, old } from "./lib";
it("is told apart", () => assert.deepEqual([old(), added()], ["test", undefined]));`;

  it.each([["vitest --globals"], ["NODE_ENV=test mocha --require tsx/cjs lib.test.ts"]])(
    "%s knows the patch's lines through a transform",
    async (script) => {
      const files = { ...manifest(script), "lib.ts": typed, "lib.test.ts": typedTests };
      const request = { runners: "newest", watched: { "lib.ts": [7, 8, 9] } };
      const disguised = await runSuite(files, { ...request, probe: "disguised" });
      expect(disguised.outcomes).toEqual({ "lib.test.ts::is told apart": "passed" });
      const { executed } = await runSuite(files, { ...request, probe: "traced" });
      expect([7, 8, 9].filter((line) => executed.some(({ lines }) => lines.includes(line)))).toEqual([7, 9]);
    },
  );

  it("Mocha sees what another test has left in a closure", async () => {
    const files = {
      ...manifest("mocha"),
      "lib.js": "let count = 0;\nexports.next = () => ++count;",
      "test/a.js": 'const { next } = require("../lib");\nit("counts", () => { next(); });',
      "test/b.js": `${assert}const { next } = require("../lib");\nit("leans", () => assert.fail(typeof next));`,
      "test/c.js": `${assert}it("stands alone", () => assert.fail());`,
    };
    const selection = {
      files: ["test/b.js", "test/c.js"],
      tests: { units: ["test/b.js::leans", "test/c.js::stands alone"], families: [] },
    };
    const whole = await runSuite(files, { runners: "newest" });
    const alone = await runSuite(files, { runners: "newest", selection, glance: true });
    expect(whole.states.map(({ digests }, at) => digests.test === alone.states[at].digests.test)).toEqual([
      false,
      true,
    ]);
  });

  it("Jest runs each test twice, snapshots and all, and says which lines each one reaches", async () => {
    const files = {
      ...manifest("jest"),
      "lib.js": "exports.one = () => {\n  return 1;\n};\nexports.two = () => {\n  return 2;\n};",
      "lib.test.js": 'it("one", () => { expect(require("./lib").one()).toMatchSnapshot(); });',
      "__snapshots__/lib.test.js.snap":
        "// Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing\n\nexports[`one 1`] = `1`;\n",
    };
    const again = await runSuite(files, { runners: "newest", probe: "again" });
    expect([again.outcomes, again.canaries]).toEqual([{ "lib.test.js::one": "passed" }, 1]);
    const { covered } = await runSuite(files, { runners: "newest", probe: "covered" });
    const lines = covered.flatMap(({ unit, lines }) => (unit === "lib.test.js::one" ? (lines["lib.js"] ?? []) : []));
    expect([lines.includes(2), lines.includes(5)]).toEqual([true, false]);
  });

  it("reads AVA's TAP", async () => {
    const tests = 'const test = require("ava").default;\ntest("good", (t) => t.pass());\ntest("bad", (t) => t.fail());';
    const { results } = await runSuite({ ...manifest("xo && ava"), "test.js": tests }, { runners: "newest" });
    expect(results.filter(({ kind }) => kind === "test").map(({ id, outcome }) => [id, outcome])).toEqual([
      ["good", "passed"],
      ["bad", "failed"],
    ]);
  });

  it("names a runner that is not installed, as a dependency is named", async () => {
    const { results } = await runSuite(manifest("jest"));
    expect(results).toMatchObject([{ id: "jest", outcome: "failed", message: "Cannot find module 'jest'" }]);
  });
});
