import { existsSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import * as library from "../../src/index.ts";
import { lacks } from "../support/parts.ts";
import { codesOf, folderWith, git, patchFor, readRunFile, repositoryWith, writeFiles } from "../support/project.ts";
import { broken, calc, policy, publicTest, read, right, runFiles, verifyCalc, wrong } from "./calc.ts";

const { verify, verifyReceipt } = library;

describe.skipIf(lacks("sandbox"))("verify", () => {
  it.each([
    ["verified", calc, { "calc.sh": right }],
    ["rejected", calc, { "calc.sh": wrong }],
    ["needs_review", calc, { "calc.sh": right, ...policy({}) }],
    ["unproven", { ...calc, "calc.sh": right }, { "notes.md": "Adds.\n" }],
    ["inconclusive", { ...calc, ...policy({ protected_path: [] }) }, { "calc.sh": right }],
  ])("leaves signed evidence and an untouched project when %s", async (verdict, files, change) => {
    const repo = repositoryWith(files);
    const result = await verify({ repo, publicTest, patch: patchFor(repo, change) });
    expect(verify.output.parse(result).verdict).toBe(verdict);
    expect(readdirSync(result.out)).toEqual(expect.arrayContaining(runFiles));
    expect(existsSync(join(result.out, "repair.patch"))).toBe(verdict === "verified");
    expect(readRunFile(result, "receipt.json")).toMatchObject({
      verdict,
      target_unchanged: true,
      cleanup_verified: true,
    });
    expect(await verifyReceipt({ dir: result.out })).toMatchObject({ valid: true });
    expect(git(repo, "status", "--porcelain", "--ignored")).toBe("");
  });

  it.each([
    [{}, "verified", ["Changes to secret files are not judged: .env."]],
    [{ protected_paths: [".env"] }, "rejected", []],
  ])("with the policy %j, a changed .env leaves a fix %s", async (rules, verdict, notes) => {
    const repo = repositoryWith({ ...calc, ...policy(rules), ".env": "A=1\n" });
    writeFiles(repo, { "calc.sh": right, ".env": "A=2\n" });
    expect(await verify({ repo, publicTest })).toMatchObject({ verdict, notes: expect.arrayContaining(notes) });
  });

  it("takes commits since the merge base, and uncommitted work, as the patch", async () => {
    const repo = repositoryWith(calc);
    git(repo, "checkout", "-qb", "fix");
    writeFiles(repo, { "calc.sh": right });
    git(repo, "commit", "-qam", "fix");
    writeFiles(repo, { "notes.md": "Adds.\n" });
    const result = await verify({ repo, publicTest, base: "main" });
    expect(result).toMatchObject({ verdict: "verified", candidates: [{ paths: ["calc.sh", "notes.md"] }] });
    expect(readRunFile(result, "receipt.json").base_commit).toBe(git(repo, "rev-parse", "main"));
  });

  it.each(["", "packages/my calc"])("writes a repair.patch that git applies, for the folder '%s'", async (folder) => {
    const top = repositoryWith(
      Object.fromEntries(Object.entries(calc).map(([path, text]) => [join(folder, path), text])),
    );
    const result = await verifyCalc(right, { repo: join(top, folder) });
    git(result.root, "apply", join(result.out, "repair.patch"));
    expect(read(top, folder, "calc.sh")).toBe(right);
    expect(read(result.out, "selected/calc.sh")).toBe(right);
  });

  it.each([
    ["Looks good to me.\n", "malformed_patch"],
    ["--- a/calc.sh\n+++ b/calc.sh\n@@ -1 +1 @@\n-other\n+text\n", "patch_does_not_apply"],
  ])("rejects the patch %j", async (patch, code) => {
    expect(await verifyCalc(right, { patch })).toMatchObject({ verdict: "rejected", reasons: [{ code }] });
  });

  it("points out that a clean working tree is an empty patch", async () => {
    const result = await verify({ repo: repositoryWith(calc), publicTest });
    expect(codesOf(result)).toEqual(["still_failing"]);
    expect(result.notes[0]).toContain("--base");
  });

  it("holds to --target-commit", async () => {
    const repo = repositoryWith(calc);
    const targetCommit = git(repo, "rev-parse", "HEAD");
    expect(codesOf(await verifyCalc(wrong, { repo, targetCommit }))).toEqual(["still_failing"]);
    expect(codesOf(await verifyCalc(right, { repo, targetCommit: "0123456" }))).toEqual(["target_mismatch"]);
    writeFiles(repo, { "notes.md": "" });
    expect(codesOf(await verifyCalc(right, { repo, targetCommit }))).toEqual(["target_mismatch"]);
  });

  it("selects nothing when the project changes during the run", async () => {
    const repo = folderWith(calc);
    const onEvent = ({ type }) => type === "judged" && writeFiles(repo, { "notes.md": "" });
    const result = await verify({ repo, publicTest, patch: patchFor(repo, { "calc.sh": right }) }, { onEvent });
    expect(result).toMatchObject({ verdict: "inconclusive", selection: "TARGET_CHANGED", selected_index: null });
    expect(readRunFile(result, "receipt.json").target_unchanged).toBe(false);
    expect(existsSync(join(result.out, "repair.patch"))).toBe(false);
  });

  it("says so when it ran with no sandbox", async () => {
    const result = await verifyCalc(right, { sandbox: "none" });
    expect(result.notes).toContain("The tests ran with no sandbox.");
    expect(readRunFile(result, "evidence.json")).toMatchObject({ verdict: "verified", isolation: { sandbox: "none" } });
  });
});

describe("--out", () => {
  it("is refused inside the project, also by way of a symlink", async () => {
    const repo = folderWith(calc);
    const link = join(folderWith(), "link");
    symlinkSync(repo, link);
    for (const out of [join(repo, "out"), join(link, "out")])
      await expect(verifyCalc(right, { repo, out })).rejects.toThrow(/inside the target/);
    expect(readdirSync(repo).sort()).toEqual(["calc.sh", "check.sh"]);
    expect(read(repo, "calc.sh")).toBe(broken);
  });

  it("is refused where it is not empty, or is a file", async () => {
    const out = folderWith({ kept: "mine" });
    await expect(verifyCalc(right, { out })).rejects.toThrow(/not empty/);
    await expect(verifyCalc(right, { out: join(out, "kept") })).rejects.toThrow(/Cannot make the run's folder/);
    expect(read(out, "kept")).toBe("mine");
  });

  it("gets evidence even where there is no project", async () => {
    const out = join(folderWith(), "new/folder");
    const result = await verify({ repo: join(folderWith(), "absent"), out });
    expect(result).toMatchObject({ out, reasons: [{ code: "target_unusable" }] });
    expect(readdirSync(out).sort()).toEqual(runFiles);
  });
});

describe("the library", () => {
  it("exports each operation from the built package", async () => {
    const names = [
      "SetupError",
      "SnippetRuntime",
      "check",
      "checkAllowList",
      "doctor",
      "init",
      "inspect",
      "isAllowed",
      "repair",
      "replayReceipt",
      "showReceipt",
      "snippet",
      "snippetOn",
      "verify",
      "verifyReceipt",
    ];
    expect(Object.keys(await import("../../dist/index.js")).sort()).toEqual(names);
  });

  it.each([{ timeout: -1 }, { allowPath: ["../up"] }, { pach: "" }])("throws a SetupError for %j", async (options) => {
    const error = await verify({ repo: folderWith(), ...options }).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(library.SetupError);
    expect(error.code).toBe("usage_error");
  });
});
