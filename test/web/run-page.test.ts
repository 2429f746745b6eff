import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { runPageOf } from "../../src/evidence/page/index.ts";
import { runPageSchema } from "../../src/evidence/page/schema.ts";
import { calc, proposal, proposalsOf, repairCalc, wrong } from "../operations/calc.ts";
import { cli, cliJson } from "../support/cli.ts";
import { lacks } from "../support/parts.ts";
import { folderWith } from "../support/project.ts";

const oldRun = "test/web/run-of-0.1.0";

describe("receipt html", () => {
  it("writes a run of 0.1.0 as a file with no script and nothing to fetch", async () => {
    const { code, file } = await cliJson(["receipt", "html", join(process.cwd(), oldRun)], { cwd: folderWith() });
    const html = readFileSync(file, "utf8");
    expect(code).toBe(0);
    expect(html).toContain("The patch fixes the failure.");
    expect(html).toContain("test/calculator.test.js::adds fails");
    expect(html).toContain("<mark>+</mark>");
    expect(html).not.toMatch(/<script|\s(src|href)=|url\(|@import/);
  });

  it("refuses to write into the signed folder, and names what is wrong with another folder", async () => {
    const inside = await cli(["receipt", "html", oldRun, "--out", join(oldRun, "run.html")]);
    expect(inside).toMatchObject({ code: 2, stderr: expect.stringContaining("signature") });
    expect(existsSync(join(oldRun, "run.html"))).toBe(false);
    expect(() => runPageOf(folderWith({ "receipt.json": "{}" }), { withholdSealed: false })).toThrow(
      /no usable receipt/,
    );
  });
});

it("bounds the page of a long search, and keeps its winner", () => {
  const folder = folderWith();
  cpSync(oldRun, folder, { recursive: true });
  const evidence = JSON.parse(readFileSync(join(folder, "evidence.json"), "utf8"));
  const [winner] = evidence.candidates;
  const runs = { judged: { commands: [], tests: [] } };
  const losers = Array.from({ length: 3000 }, (_, at) => ({ ...winner, index: at + 1, verdict: "rejected", runs }));
  evidence.candidates = [...losers, winner];
  evidence.base.tests.push(...losers.map(({ index }) => ({ id: `test ${index}`, outcome: "passed" })));
  evidence.base.commands[0].log = "x".repeat(1e6);
  writeFileSync(join(folder, "evidence.json"), JSON.stringify(evidence));
  const page = runPageOf(folder, { withholdSealed: false });
  expect(page).toMatchObject({ candidates_total: 3001, tests_total: 3002, focus_index: 0 });
  expect(page.candidates[0].verdict).toBe("verified");
  expect(JSON.stringify(page).length).toBeLessThan(150_000);
  // From the 21st candidate on, the evidence does not say what went on passing.
  expect(page.tests.at(-1).after.slice(19, 21)).toEqual(["passed", "unknown"]);
});

it.skipIf(lacks("sandbox"))("tells nothing of sealed tests when they are withheld", async () => {
  const repo = folderWith({ ...calc, "check.sh": "true\n", "classified/sum.sh": calc["check.sh"] });
  const proposals = proposalsOf(proposal(wrong), proposal({ "classified/sum.sh": "true\n" }));
  const { out } = await repairCalc({ repo, proposals, samples: 2, sealed: join(repo, "classified/sum.sh") });
  const [whole, open] = [false, true].map((withholdSealed) => runPageSchema.parse(runPageOf(out, { withholdSealed })));
  expect(whole.tests[0]).toMatchObject({ sealed: true, before: "failed", after: ["failed", "unknown"] });
  expect(whole.candidates[1].diff.files[0].path).toBe("classified/sum.sh");
  expect(JSON.stringify(open)).not.toMatch(/classified|sealed_tests|probes"/);
  expect(open).toMatchObject({ verdict: "rejected", tests_total: 1, sealed: { candidates_tried: 1, withheld: true } });
});
