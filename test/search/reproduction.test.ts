import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { repair, replayReceipt } from "../../src/index.ts";
import { faultInFailures } from "../../src/search/reproduction-faults.ts";
import { auditOf, read } from "../operations/calc.ts";
import { lacks } from "../support/parts.ts";
import { codesOf, folderWith, git, readRunFile, repositoryWith } from "../support/project.ts";
import { fix, project, repairWith, sizeIs, sizing, testOf } from "./stand-in.ts";

const issue = "size(-2) should be 2.";
const path = "test/issue.test.js";
const green = { ...project, "test/lib.test.js": testOf({ positive: sizeIs(2, 2) }) };
const draft = (content, rest) => ({ reason: "The sign stays.", error: "AssertionError", path, content, ...rest });
const showing = testOf({ negative: sizeIs(-2, 2) });

describe("faultInFailures", () => {
  const missing = "AttributeError: module 'lib' has no attribute 'norm'";
  it.each([
    ["assert -2 == 2", "AssertionError", issue, /^none$/],
    ["json.decoder.JSONDecodeError: Extra data", "JSONDecodeError", issue, /^none$/],
    ["KeyError: 'a'", "AssertionError", issue, /was to fail with AssertionError/],
    ["TypeError: lib.norm is not a function", "TypeError", issue, /does not exist/],
    [missing, "AttributeError", "Add norm.", /does not exist/],
    [missing, "AttributeError", `size() raises ${missing}`, /^none$/],
  ])("%s, stated as %s, for the issue %s", (message, error, text, fault) => {
    const result = { id: "t", unit: "t", family: "t", file: path, kind: "test", outcome: "failed", message };
    expect(faultInFailures([result], { path, error }, text) ?? "none").toMatch(fault);
  });

  it("refuses a test that passes, and judges a parent by its subtest", () => {
    const faultIn = (...messages) => {
      const results = messages.map((message, at) => ({
        id: `t${at}`,
        file: path,
        kind: "test",
        outcome: message ? "failed" : "passed",
        message,
      }));
      return faultInFailures(results, { path, error: "AssertionError" }, issue);
    };
    expect(faultIn("")).toContain("shows no defect");
    expect(faultIn("a subtest failed", "AssertionError: -2 !== 2")).toBeUndefined();
  });
});

describe.skipIf(lacks("sandbox"))("an issue with no failing test", () => {
  it("freezes the model's test, applies only the fix, and replays", async () => {
    const repo = repositoryWith(green);
    const { result, requests } = await repairWith(
      [
        draft(`require("../nowhere.js");\n${showing}`),
        draft(showing),
        fix(testOf({ negative: "" }), path),
        fix(sizing("Math.abs(n)")),
      ],
      { repo, issue, apply: true, mustPass: ["test/lib.test.js"] },
    );
    expect(requests[1].body).toMatch(/does not load.*nowhere/);
    expect(result.candidates.map(({ reasons }) => reasons[0].code)).toEqual(["protected_file", "failure_fixed"]);
    expect(result).toMatchObject({ model_test: { written_by: "model", path }, reproductions: [{ origin: "model" }] });
    for (const name of ["receipt.json", "evidence.json"])
      expect(readRunFile(result, name).model_test).toEqual(result.model_test);
    expect(read(result.out, result.model_test.file)).toBe(showing);
    expect(read(result.out, "report.md")).toContain("## Model-written test");
    expect(
      auditOf(result)
        .map(({ event, purpose }) => purpose ?? event)
        .slice(0, 4),
    ).toEqual(["reproduce", "reproduce", "test_frozen", "model_request"]);
    expect(read(result.out, "repair.patch")).not.toContain(path);
    expect(git(repo, "status", "--porcelain")).toBe("M lib.js");
    expect(await replayReceipt({ dir: result.out })).toMatchObject({
      differences: [],
      result: { verdict: "verified", model_test: result.model_test },
    });
  });

  it("gives up after three tries, and says what was wrong with each", async () => {
    // A toss that comes up right at once is not tried again, so it takes many for one to be caught for certain.
    const tosses = Object.fromEntries(
      Array.from({ length: 40 }, (_, n) => [`toss${n}`, "assert(Math.random() < 0.5)"]),
    );
    const drafts = [
      draft(showing, { path: "test/lib.test.js" }),
      draft(showing, { path: "../out.test.js" }),
      draft(testOf({ negative: sizeIs(-2, 2), ...tosses })),
    ];
    const { result, requests } = await repairWith(drafts, { repo: folderWith(green), issue });
    expect([codesOf(result), requests.length, result.model_test]).toEqual([["no_failure_reproduced"], 3, null]);
    expect(result.reasons[0].message).toMatch(/exists already.*out\.test\.js.*only now and then/);
    expect(existsSync(join(result.out, "reproduction"))).toBe(false);
  });

  it("says so where no model is in the run", async () => {
    const { reasons } = await repair({ repo: folderWith(green), issue, provider: "search" });
    expect(reasons).toMatchObject([{ code: "no_failure_reproduced", message: expect.stringContaining("No model") }]);
  });
});
