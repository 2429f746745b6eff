import { describe, expect, it } from "vitest";
import { check, doctor, init } from "../../src/index.ts";
import { policySchema } from "../../src/policy/policy.ts";
import { lacks } from "../support/parts.ts";
import { codesOf, folderWith, readRunFile } from "../support/project.ts";
import { calc, policy, publicTest, read, right, sumDuty, verifyCalc } from "./calc.ts";

const checkWith = (files) => check({ repo: folderWith({ ...calc, ...files }), publicTest });

describe.skipIf(lacks("sandbox"))("check", () => {
  it("passes a green project and claims no fix", async () => {
    const result = await checkWith({ "calc.sh": right, ...sumDuty });
    expect(result).toMatchObject({ passed: true, verdict: "unproven", tests: [{ id: publicTest, outcome: "passed" }] });
    expect(readRunFile(result, "findings.sarif").runs[0].results).toEqual([]);
  });

  it("names the broken duty and the failing test", async () => {
    const result = await checkWith(sumDuty);
    expect([result.passed, ...codesOf(result)]).toEqual([false, "contract_failure", "test_failed"]);
  });

  it("sets a known failure aside, in JUnit too", async () => {
    const result = await checkWith(policy({ known_failures: [publicTest] }));
    expect(result).toMatchObject({ passed: true, set_aside: [{ test: publicTest }] });
    expect(read(result.out, "junit.xml")).toContain("<skipped");
    expect(read(result.out, "junit.xml")).not.toContain("<failure");
  });

  it("cannot judge a contract that names no test", async () => {
    const result = await checkWith(policy({ contracts: { sums: { requirement: "Add.", tests: ["chek.sh"] } } }));
    expect(result.verdict).toBe("inconclusive");
    expect(result.reasons[0].message).toContain('Did you mean "check.sh"?');
  });

  it("cannot judge a project with no tests", async () => {
    expect(codesOf(await check({ repo: folderWith({ "a.txt": "" }) }))).toEqual(["no_tests_found"]);
  });
});

describe("init", () => {
  it("writes a valid policy, and never replaces one", async () => {
    const repo = folderWith(calc);
    const { path } = await init({ repo });
    expect(policySchema.safeParse(JSON.parse(read(path))).success).toBe(true);
    await expect(init({ repo })).rejects.toThrow(/already exists/);
  });

  it.skipIf(lacks("sandbox"))("stands in the way of no honest fix", async () => {
    const repo = folderWith(calc);
    await init({ repo });
    expect((await verifyCalc(right, { repo })).verdict).toBe("verified");
  });
});

describe.skipIf(lacks("sandbox"))("doctor", () => {
  const named = ({ checks }, name) => checks.find((one) => one.name === name);

  it("is content where only optional parts are missing, and says how to get them", async () => {
    const result = await doctor({ repo: folderWith(calc) });
    expect(result.ok).toBe(true);
    expect(named(result, "tests")).toMatchObject({ ok: false, detail: expect.stringContaining("--public-test") });
    expect(named(result, "claude")).toMatchObject({ ok: false, detail: expect.stringContaining("ANTHROPIC_API_KEY") });
  });

  it("fails on a policy that would stop every run", async () => {
    const result = await doctor({ repo: folderWith(policy({ max_attempt: 2 })) });
    expect(result.ok).toBe(false);
    expect(named(result, "policy").detail).toContain('"max_attempts"');
  });
});
