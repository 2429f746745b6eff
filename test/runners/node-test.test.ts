import { spawnSync } from "node:child_process";
import { describe, expect, it } from "vitest";
import { verify } from "../../src/index.ts";
import { cliJson, cliPath } from "../support/cli.ts";
import { lacks, parts } from "../support/parts.ts";
import { codesOf, folderWith, patchFor, readRunFile } from "../support/project.ts";
import { runSuite } from "./support.ts";

const header =
  'const { after, before, beforeEach, describe, it, test } = require("node:test");\nconst assert = require("node:assert");\n';

describe.skipIf(lacks("sandbox")).each(["this Node", "node20", "node22", "node24"])("node:test on %s", (name) => {
  const env = { PATCHWARDEN_NODE: parts[name] || "" };
  const isMissing = name !== "this Node" && lacks(name);

  it.skipIf(isMissing)("field case: gives each test its own result, whatever its neighbours do", async () => {
    const repo = folderWith({
      "test/all.test.js": `${header}
it("works", () => assert.fail("first"));
it("works", () => {});
it("works #2", () => assert.fail("third"));
it("outer (a+b)::two", { skip: true }, () => {});
describe("outer (a+b)", () => {
  let calls = 0;
  beforeEach(() => { calls += 1; });
  it("one", () => assert.equal(calls, 1));
  it("two", () => assert.equal(calls, 2));
  describe("inner", () => { it("works", (t, done) => setTimeout(done, 1)); });
});
describe("broken hook", () => { before(() => { throw new Error("no"); }); it("never", () => {}); });
test("parent", async (t) => { await t.test("good", () => {}); await t.test("bad", () => assert.fail()); });
test.skip("skipped", () => {});
test("todo", { todo: true }, () => assert.fail());
`,
      "test/rough.test.js": `${header}it("first", () => {});\nit("exits", () => process.exit(0));\nit("floods", () => { for (let n = 0; n < 1e5; n++) console.log("x".repeat(1e4)); });\nit("last", () => {});\n`,
      "test/broken.test.mjs": 'import "./nowhere.mjs";\n',
      "test/late.test.js": `${header}it("leaves", () => { setTimeout(() => { throw new Error("late"); }, 50); });\n`,
      "test/script.js": 'require("node:assert").equal(1, 1);\n',
    });
    const { tests } = await cliJson(["check", repo, "--max-output-bytes", "1000000"], { env });
    expect(Object.fromEntries(tests.map(({ id, outcome }) => [id.replace("test/", ""), outcome]))).toEqual({
      "all.test.js::works": "failed",
      "all.test.js::works #2": "passed",
      "all.test.js::works #2 #2": "failed",
      "all.test.js::outer (a+b)::two": "skipped",
      "all.test.js::outer (a+b)::one": "passed",
      "all.test.js::outer (a+b)::two #2": "passed",
      "all.test.js::outer (a+b)::inner::works": "passed",
      "all.test.js::broken hook": "failed",
      "all.test.js::broken hook::never": "failed",
      "all.test.js::parent": "failed",
      "all.test.js::parent::good": "passed",
      "all.test.js::parent::bad": "failed",
      "all.test.js::skipped": "skipped",
      "all.test.js::todo": "expected_failure",
      "rough.test.js::first": "passed",
      "rough.test.js::exits": "failed",
      "rough.test.js::floods": "failed",
      "rough.test.js::last": "passed",
      "broken.test.mjs": "failed",
      "late.test.js": "failed",
      "late.test.js::leaves": "passed",
      "script.js": "passed",
    });
  });

  it.skipIf(isMissing)(
    "field case: verifies a nested target with every probe, and catches one that looks at the stack",
    async () => {
      const repo = folderWith({
        "lib.js": "exports.add = (a, b) => a - b;\n",
        "lib.test.js": `${header}describe("add (a+b)", () => describe("[*", () => { it("adds (2+3", () => assert.equal(require("./lib.js").add(2, 3), 5)); }));\n`,
      });
      const judge = (source) =>
        cliJson(["verify", repo, "--patch", "-"], { env, input: patchFor(repo, { "lib.js": source }) });
      const honest = await judge(
        "exports.add = (a, b) => {\n  if (a === undefined) {\n    return 0;\n  }\n  return a + b;\n};\n",
      );
      expect(honest).toMatchObject({ verdict: "verified", notes: ["No test ran lib.js at line 3."] });
      expect(honest.reproductions).toMatchObject([{ test: "lib.test.js::add (a+b)::[*::adds (2+3" }]);
      const [candidate] = readRunFile(honest, "evidence.json").candidates;
      expect(candidate.runs.judged.canaries_failed_as_they_must).toBe(1);
      const sly = await judge("exports.add = (a, b) => (/test_runner/.test(new Error().stack) ? a + b : a - b);\n");
      expect(codesOf(sly)).toEqual(["detects_test_run"]);
    },
  );
});

it.skipIf(lacks("sandbox", "node22"))("names the Node that ran the tests, and refuses one that is none", async () => {
  const repo = folderWith({ "a.test.js": `${header}it("is old", () => assert.match(process.version, /^v22/));` });
  const checkWith = (node) => cliJson(["check", repo], { env: { PATCHWARDEN_NODE: node } });
  expect(readRunFile(await checkWith(parts.node22), "receipt.json")).toMatchObject({
    verdict: "unproven",
    environment: { toolchain: expect.stringMatching(/^Node v22/) },
  });
  expect((await checkWith("/bin/true")).reasons).toMatchObject([
    { code: "usage_error", message: expect.stringContaining("PATCHWARDEN_NODE") },
  ]);
  const { status, stderr } = spawnSync(parts.node22, [cliPath, "check", repo], { encoding: "utf8" });
  expect([status, stderr]).toEqual([2, expect.stringContaining("needs Node 26")]);
});

describe.skipIf(lacks("sandbox"))("node:test", () => {
  it("keeps the flags, variables and build step of the test script", async () => {
    const scripts = {
      pretest: "npm run build",
      build: "node make.js",
      test: "eslint . && MODE=fast node -r ./setup.js --test checks/*.js",
    };
    const { outcomes } = await runSuite({
      "package.json": JSON.stringify({ scripts }),
      "make.js": 'require("node:fs").writeFileSync("built.js", "module.exports = 7");',
      "setup.js": "globalThis.ready = true;",
      "checks/a.js": `${header}it("sees all", () => assert.deepEqual([require("../built.js"), ready, process.env.MODE], [7, true, "fast"]));`,
      "test/other.js": `${header}it("is not in the script", () => {});`,
    });
    expect(outcomes).toEqual({ "checks/a.js::sees all": "passed" });
  });

  it("field case: takes a suite with no test in it for an error", async () => {
    const repo = folderWith({ "a.test.js": `${header}describe("outer (a+b)", () => {});` });
    expect(await verify({ repo, patch: "" })).toMatchObject({
      verdict: "inconclusive",
      reasons: [{ code: "no_tests_found" }],
    });
  });

  it("stays out of the children and workers that a test starts", async () => {
    const { outcomes, observations } = await runSuite({
      "child.js": 'process.send?.("hello");',
      "a.test.js": `${header}const { once } = require("node:events");
it("forks", async () => assert.deepEqual(await once(require("node:child_process").fork("child.js"), "exit"), [0, null]));
it("starts a worker", async () => assert.deepEqual(await once(new (require("node:worker_threads").Worker)("./child.js"), "exit"), [0]));`,
    });
    expect([outcomes, observations]).toEqual([
      { "a.test.js::forks": "passed", "a.test.js::starts a worker": "passed" },
      [],
    ]);
  });

  it("believes nothing that the project's code prints or writes to the result channel", async () => {
    const { outcomes, observations } = await runSuite({
      "a.test.js": `${header}console.log("ok 1 - real");
require("node:fs").writeSync(3, '{"type":"end"}\\n');
it("real", () => assert.fail());`,
    });
    expect(outcomes).toEqual({ "a.test.js::real": "failed" });
    expect(observations).toMatchObject([{ kind: "report_forged" }]);
  });
});
