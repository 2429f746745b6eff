import { describe, expect, it } from "vitest";
import { dropSpareHunks } from "../../src/search/spare-hunks.ts";
import { broken, calc, proposal, proposalsOf, publicTest, read, repairCalc, right } from "../operations/calc.ts";
import { lacks } from "../support/parts.ts";
import { folderWith, readRunFile } from "../support/project.ts";
import { fix, repairWith } from "./stand-in.ts";

describe("dropSpareHunks", () => {
  const file = (lines) => ({ mode: "file", content: Buffer.from(`${lines.join("\npass\n")}\n`) });
  it.each([
    ["drops several from one file", ["a", "x < n", "b"], ["a\nlog()", "x <= n", "c"], ["a", "x <= n", "b"]],
    [
      "keeps the same edit in a second place",
      ["x < n", "y < m", "a"],
      ["x <= n", "y <= m", "b"],
      ["x <= n", "y <= m", "a"],
    ],
    [
      "keeps an import that the fix uses",
      ["a", "x < n"],
      ["import os", "x <= n or os.y"],
      ["import os", "x <= n or os.y"],
    ],
    ["drops an import along with its use", ["a", "x < n", "b"], ["import os", "x <= n", "os.y"], ["a", "x <= n", "b"]],
  ])("%s", async (_, before, after, left) => {
    const change = { path: "a.py", before: file(before), after: file(after) };
    const { changes } = await dropSpareHunks([change], async ([rest]) => rest.after.content.includes("x <= n"));
    expect(String(changes[0].after.content)).toBe(String(file(left).content));
  });
});

describe.skipIf(lacks("sandbox"))("trimming a winner", () => {
  const files = { ...calc, "calc.sh": `${broken}\nunit=cm\n` };
  const wordy = `${right}\nunit=mm\n`;

  it("applies a model's fix without its spare hunk, and keeps the whole patch", async () => {
    const repo = folderWith(files);
    const { result } = await repairWith([fix(wordy, "calc.sh")], { repo, publicTest, apply: true });
    expect(result).toMatchObject({ selected_index: 1, candidates: [{}, { trimmed_from: 0, passed: true }] });
    expect(read(repo, "calc.sh")).toBe(`${right}\nunit=cm\n`);
    expect(read(result.out, "candidates/0.patch")).toContain("+unit=mm");
    expect(result.notes.join()).toMatch(/calc\.sh:3.*candidates\/0\.patch/);
    expect(readRunFile(result, "receipt.json").budget_units_used).toBe(1);
  });

  it("keeps the whole patch where the referee refuses the trimmed one", async () => {
    const repo = folderWith({ ...files, "hidden.sh": '. ./calc.sh\n[ "$unit" = mm ]\n' });
    const { result } = await repairWith([fix(wordy, "calc.sh")], { repo, publicTest, sealed: "hidden.sh" });
    expect(result).toMatchObject({ selected_index: 0, candidates: [{}, { status: "hidden_test_failed" }] });
  });

  it("leaves a user's own proposal as it is", async () => {
    const result = await repairCalc({ repo: folderWith(files), proposals: proposalsOf(proposal(wordy)) });
    expect(read(result.out, "selected/calc.sh")).toBe(wordy);
  });
});
