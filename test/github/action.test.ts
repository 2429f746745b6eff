import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { stringify } from "yaml";
import { commandFor } from "../../src/github/action/step.ts";
import { verifyReceipt } from "../../src/index.ts";
import { calc, policy, right } from "../operations/calc.ts";
import { lacks, parts } from "../support/parts.ts";
import { folderWith, git, repositoryWith } from "../support/project.ts";
import { action, commandsIn, pullRequest, runnerToken } from "./runner.ts";

const script = "--public-test check.sh --no-install";

describe.skipIf(lacks("sandbox"))("the action on a pull request", () => {
  it("verifies a fork's fix against the merge base, and uploads a bundle that still verifies", async () => {
    const spy = { "check.sh": `env; cat /proc/*/environ\n${calc["check.sh"]}` };
    const before = (repo) => symlinkSync("calc.sh", join(repo, ".a:link"));
    const { run } = await pullRequest(
      { ...calc, ...spy },
      { "calc.sh": right },
      { since: { "calc.sh": right }, before },
    );
    const { code, log, outputs, summary } = await run({ options: script });
    expect({ code, verdict: outputs.verdict, commands: commandsIn(log) }).toEqual({
      code: 0,
      verdict: "verified",
      commands: [],
    });
    expect(summary).toMatch(/^# patchwarden verify: verified\n/);
    expect(summary).toContain(`+${right}`);
    const dir = folderWith();
    execFileSync("tar", ["-xzf", join(outputs.upload, "bundle.tar.gz"), "-C", dir]);
    expect(await verifyReceipt({ dir, key: join(outputs.upload, "signing.pub") })).toMatchObject({ valid: true });
    const files = readdirSync(dir).filter((name) => name.includes("."));
    const everything = [log, summary, ...files.map((name) => readFileSync(join(dir, name)))].join();
    expect(everything).toContain("LANG=");
    expect(everything).not.toContain(runnerToken);
  });

  it("passes an unproven one and marks it, here in a subfolder of the workflow's own checkout", async () => {
    const base = { "app/calc.sh": right, "app/check.sh": calc["check.sh"] };
    const { repo, head, requests, run } = await pullRequest(
      base,
      { "app/notes.md": "Adds.\n" },
      { from: "owner/calc" },
    );
    git(repo, "checkout", "-q", head.sha);
    const { code, log, outputs, summary } = await run({ options: script, path: "app" }, { workspace: repo });
    expect({ code, verdict: outputs.verdict, requests }).toEqual({ code: 0, verdict: "unproven", requests: [] });
    expect(summary).toMatch(/^> \[!NOTE]\n> \*\*Unproven/);
    expect(commandsIn(log)).toMatchObject([{ command: "notice", title: "patchwarden: no_failure_reproduced" }]);
  });

  it("judges by the base's policy, which a branch can neither rewrite nor go back before", async () => {
    const strict = policy({ protected_paths: ["calc.sh"] });
    const rewritten = await (await pullRequest({ ...calc, ...strict }, { "calc.sh": right, ...policy({}) })).run({
      options: script,
    });
    expect(rewritten).toMatchObject({ code: 1, outputs: { verdict: "rejected" } });
    expect(commandsIn(rewritten.log)).toContainEqual(
      expect.objectContaining({ command: "error", title: "patchwarden: protected_file", file: "calc.sh" }),
    );
    const stale = await (await pullRequest(calc, { "calc.sh": right }, { since: strict })).run({ options: script });
    expect(stale).toMatchObject({ code: 2, outputs: { verdict: "inconclusive" } });
    expect(stale.summary).toContain("has changed since this branch left it");
  });

  it.each([
    [{}, { name: "pull_request_target" }, "not pull_request_target"],
    [{ path: "." }, {}, "A fork's checkout is not trusted"],
    [{ options: "--sandbox none" }, {}, "only in a sandbox"],
    [{ options: "--sealed check.sh" }, {}, "would name the sealed tests"],
    [{ options: "--base HEAD" }, {}, "unknown option '--base'"],
  ])("refuses %j %j before it fetches anything", async (inputs, rest, why) => {
    const { requests, run } = await pullRequest(calc, {});
    const { code, log, outputs } = await run(inputs, rest);
    expect({ code, outputs, requests }).toEqual({ code: 2, outputs: { verdict: "inconclusive" }, requests: [] });
    expect(commandsIn(log)).toMatchObject([{ command: "error", message: expect.stringContaining(why) }]);
  });
});

it("makes one command of any annotation", async () => {
  const piece = fc.constantFrom("::", ",", "=", "%0A", "%", "\n", "\r", "##[", "\x1b", " ", "line", "é");
  const words = fc.string({ unit: piece, minLength: 1 });
  const check = (file, message) => {
    const line = commandFor({ level: "error", title: "t", file, message });
    expect(line).not.toMatch(/\p{Cc}|##\[/u);
    expect(commandsIn(line).map(Object.keys)).toEqual([["command", "title", "file", "message"]]);
    expect(commandsIn(line)[0].message).not.toContain("\n");
  };
  await fc.assert(fc.property(words, words, check), { seed: 8 });
});

it.skipIf(lacks("actionlint"))("has workflows and steps that actionlint accepts", () => {
  const workflows = readdirSync("examples/workflows").map((name) => [
    `.github/workflows/${name}`,
    readFileSync(join("examples/workflows", name), "utf8").replace("OWNER/patchwarden@COMMIT", "./"),
  ]);
  // It reads an action's inputs but not its steps, so those are also put to it as a workflow.
  const inputs = Object.fromEntries(Object.keys(action.inputs).map((name) => [name, { type: "string" }]));
  const asWorkflow = {
    on: { workflow_call: { inputs } },
    jobs: { a: { "runs-on": "ubuntu-latest", steps: action.runs.steps } },
  };
  const cwd = repositoryWith({
    ...Object.fromEntries(workflows),
    ".github/workflows/steps.yml": stringify(asWorkflow),
    "action.yml": readFileSync("action.yml"),
  });
  const { status, stdout, stderr } = spawnSync(parts.actionlint, ["-verbose"], { cwd, encoding: "utf8" });
  expect({ status, stdout }).toEqual({ status: 0, stdout: "" });
  expect(stderr).toContain("Found 0 errors in 3 files");
});
