import { cpSync } from "node:fs";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { firstMissing, isDocumented, isWithinTolerance, valuesOf } from "../../src/evidence/claims/output.ts";
import { levelOf } from "../../src/evidence/level-of-run.ts";
import { check, showReceipt, verify } from "../../src/index.ts";
import { sha256 } from "../../src/support/digest.ts";
import { calc, policy, publicTest, read, right } from "../operations/calc.ts";
import { lacks } from "../support/parts.ts";
import { folderWith, patchFor, readRunFile } from "../support/project.ts";

describe("a claim's output", () => {
  it("has whole lines, in order", () => {
    const output = "\x1b[1mtotal:  10\x1b[0m\r\ndone";
    expect(firstMissing(["total: 10", "done"], output)).toBeUndefined();
    expect(firstMissing(["total: 1"], output)).toBe("total: 1");
    expect(firstMissing(["done", "total: 10"], output)).toBe("total: 10");
  });

  it("is documented only word for word", () => {
    const page = "Run:\r\n    $ node demo.js \\\r\n      --fast\r\nIt prints `total: 1.5`.";
    const texts = ["node demo.js --fast", "total: 1.5", "total: 1", "ode demo.js", "node demo"];
    expect(texts.filter((text) => isDocumented(text, page))).toEqual(texts.slice(0, 2));
  });

  it("gives back any number that was printed, and no other name's", async () => {
    const values = fc.double({ noNaN: true, noDefaultInfinity: true }).map((value) => value + 0);
    const readsBack = (value, joint) =>
      void expect(valuesOf("f(1)", `f(1)_old: 3\nf(1)${joint}${value}\r\nf(1): 1,5`)).toEqual([value]);
    await fc.assert(fc.property(values, fc.constantFrom(": ", "=", " = "), readsBack), { seed: 1 });
  });

  it("may lie at the very edge of the tolerance", () => {
    expect([0.8, 0.6, 0.8001, 0.5999].map((value) => isWithinTolerance(value, 0.7, 0.1))).toEqual([
      true,
      true,
      false,
      false,
    ]);
  });
});

it("is P2 only where everything that the project asks for was installed", () => {
  const levelWith = (installations) => levelOf({ target: {}, candidates: [], installations });
  expect([undefined, [], [{}, { unmet: ["a"] }], [{}, { unmet: [] }]].map(levelWith)).toEqual(["P1", "P1", "P1", "P2"]);
});

describe.skipIf(lacks("sandbox"))("the evidence level", () => {
  it("is P3 for the broken example, and P5 for its fix", async () => {
    const repo = folderWith();
    cpSync("examples/languages/project", repo, { recursive: true });
    expect(await check({ repo })).toMatchObject({
      evidence_level: "P3",
      demo: { shown: false, detail: expect.stringContaining("Nous partons: French") },
      metric: { shown: false, measured: 0.4 },
    });
    const result = await verify({ repo, patch: read("examples/languages/proposals/ignore-case.patch") });
    const digest = sha256(`${sha256(read(repo, "data/sentences.tsv"))}  data/sentences.tsv\n`);
    const metric = { measured: 0.8, seed: 7, dataset: { sha256: digest }, configuration: { files: 1 } };
    for (const record of [result, await showReceipt({ dir: result.out }), readRunFile(result, "evidence.json")])
      expect(record).toMatchObject({ verdict: "verified", evidence_level: "P5", demo: { shown: true }, metric });
    expect(read(result.out, "report.md")).toMatch(/P5: a stated metric.*Seed: 7\n- Hardware: /s);
  });

  const demo = { command: "sh demo.sh", output: ["sum 4"], scripts: ["demo.sh"], exercises: ["calc.sh", "demo.sh"] };
  const metric = {
    ...{ name: "score", command: "sh score.sh", value: 10, tolerance: 0, seed: 7 },
    ...{ scripts: ["score.sh"], dataset: ["data"], exercises: ["calc.sh", "data"] },
  };
  const project = (claims = {}) => ({
    ...calc,
    ...policy({ demo: { ...demo, ...claims.demo }, metric: { ...metric, ...claims.metric } }),
    "README.md": "`sh demo.sh` prints `sum 4`.\n",
    "demo.sh": ". ./calc.sh; echo sum $(add 2 2)\n",
    "score.sh": ". ./calc.sh; . ./helper.sh; echo score: $(add $(cat data/*) $SEED)\n",
    "helper.sh": "\n",
    "data/n": "3\n",
  });
  const off = { metric: { value: 11 } };

  it.each([
    ["a fix that also edits the README", {}, { "README.md": "New.\n" }, "P5", "was reproduced"],
    ["a metric that is off", off, {}, "P4", "score is 10"],
    ["an edited demo", {}, { "demo.sh": "echo sum 4\n" }, "P3", "changes demo.sh"],
    ["new data", off, { "data/m": "1 +\n" }, "P3", "changes data/m, by which"],
    ["an edited helper of the script", off, { "helper.sh": "SEED=8\n" }, "P3", "helper.sh, which is not among"],
    ["a second value", { metric: { command: "echo score: 10; echo score: 9" } }, {}, "P4", "printed 2 values"],
    ["a failing command", { metric: { command: "sh score.sh; false" } }, {}, "P4", "exited with 1"],
    [
      "a demo that only the patch documents",
      { demo: { command: "sh ./demo.sh" } },
      { "README.md": "sh ./demo.sh sum 4\n" },
      "P3",
      "does not say",
    ],
  ])("with %s", async (_, claims, edits, level, said) => {
    const repo = folderWith(project(claims));
    const result = await verify({ repo, publicTest, patch: patchFor(repo, { "calc.sh": right, ...edits }) });
    expect([result.verdict, result.evidence_level]).toEqual(["verified", level]);
    expect(result.demo.detail + result.metric.detail).toContain(said);
  });

  it("gives a rejected patch no demo, and tests that never ran no P3", async () => {
    const repo = folderWith(project());
    const rejected = await verify({ repo, publicTest, patch: patchFor(repo, { "calc.sh": "add() { echo 4; }\n" }) });
    expect(rejected).toMatchObject({ verdict: "rejected", evidence_level: "P3", demo: null });
    const unloadable = folderWith({ "a.test.js": 'require("node:test"); throw new Error("at load");\n' });
    expect((await check({ repo: unloadable })).evidence_level).toBe("P1");
    expect((await check({ repo: `${repo}/absent` })).evidence_level).toBe(null);
  });
});
