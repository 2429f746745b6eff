import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { calc, proposal, proposalsOf, read, right, sumDuty, wrong } from "../operations/calc.ts";
import { serve } from "../proposers/server.ts";
import { cli, cliJson, cliPath, startCli } from "../support/cli.ts";
import { lacks } from "../support/parts.ts";
import { folderWith, patchFor, repositoryWith, writeFiles } from "../support/project.ts";

const script = ["--public-test", "check.sh"];
const escapeCharacter = "\x1b";

describe("usage", () => {
  it.each([
    [[], "unknown option"],
    [["verfy"], "verify"],
    [["verify", "--timeout", "soon"], "must be a number"],
    [["repair", "--samples", "0"], "--samples"],
    [["verify", "--patch", "absent.patch"], "Cannot read the patch"],
    [["receipt", "verify"], "dir"],
    [["demo", "nonesuch"], "retry, discount, calculator"],
  ])("errors exit 2 with JSON alone on stdout: %j", async (args, hint) => {
    const answer = await cliJson(args, { cwd: folderWith() });
    expect(answer).toMatchObject({
      code: 2,
      verdict: "inconclusive",
      reasons: [{ code: "usage_error", message: expect.stringContaining(hint) }],
    });
  });

  it("errors go to stderr without --json", async () => {
    expect(await cli(["verify", "--nonsense"])).toMatchObject({
      code: 2,
      stdout: "",
      stderr: expect.stringContaining("--nonsense"),
    });
  });

  it("refuses an endless patch on standard input", async () => {
    const answer = await cliJson(["verify", folderWith(), "--patch", "-"], { input: Buffer.alloc(65 * 1024 * 1024) });
    expect(answer).toMatchObject({ code: 2, reasons: [{ code: "input_too_large" }] });
  });

  it("--help exits 0, and ends with examples", async () => {
    const { code, stdout } = await cli(["receipt", "replay", "--help"]);
    expect([code, stdout]).toEqual([0, expect.stringMatching(/--key.*\nExamples:\n {2}patchwarden receipt replay /s)]);
  });

  it("init writes in the current folder, once", async () => {
    const cwd = folderWith();
    expect(await cliJson(["init"], { cwd })).toMatchObject({ code: 0, path: join(cwd, ".repair-policy.json") });
    expect((await cli(["init"], { cwd })).code).toBe(2);
  });
});

describe.skipIf(lacks("sandbox"))("commands", () => {
  it("verify prints the cause, the diff and the outcome, and its receipt can be checked, shown and replayed", async () => {
    const repo = folderWith(calc);
    const cwd = folderWith({ "fix.patch": patchFor(repo, { "calc.sh": right }) });
    const { code, stdout, stderr } = await cli(["verify", repo, ...script, "--patch", "fix.patch", "--out", "run"], {
      cwd,
    });
    expect(code).toBe(0);
    expect(stdout).toMatch(/^\nCause: check\.sh fails.*\n\+add\(\).*\nVERIFIED: .*\nEvidence: /s);
    expect(stderr).toContain("Base: 1 failing");
    expect(stdout + stderr).not.toContain(escapeCharacter);

    const receipt = (action) => cli(["receipt", action, "run"], { cwd });
    expect(await receipt("verify")).toMatchObject({ code: 0, stdout: expect.stringMatching(/^VALID/) });
    expect(await receipt("show")).toMatchObject({ code: 0, stdout: expect.stringMatching(/Verdict: +verified/) });
    expect(await receipt("replay")).toMatchObject({ code: 0, stdout: expect.stringMatching(/^SAME/) });
    writeFiles(cwd, { "run/report.md": "" });
    expect(await receipt("verify")).toMatchObject({
      code: 1,
      stdout: expect.stringContaining("report.md was changed"),
    });
  });

  it("verify reads standard input, and --allow-unproven excuses no rejection", async () => {
    const cwd = folderWith(calc);
    const input = patchFor(cwd, { "calc.sh": wrong });
    const { code, stdout, stderr } = await cli(["verify", ...script, "--patch", "-", "--allow-unproven", "--json"], {
      cwd,
      input,
    });
    expect([code, stderr]).toEqual([1, ""]);
    expect(Object.entries(JSON.parse(stdout)).slice(0, 2)).toMatchObject([
      ["verdict", "rejected"],
      ["reasons", [{ code: "still_failing" }]],
    ]);
  });

  it("verify judges the working tree, and unproven exits 0 only with --allow-unproven", async () => {
    const cwd = repositoryWith({ ...calc, "calc.sh": right });
    writeFiles(cwd, { "notes.md": "Adds.\n" });
    expect(await cliJson(["verify", ...script], { cwd })).toMatchObject({ code: 1, verdict: "unproven" });
    expect(await cliJson(["verify", ...script, "--allow-unproven"], { cwd })).toMatchObject({
      code: 0,
      verdict: "unproven",
    });
  });

  it("repair prints the duties, and a command that applies the fix from anywhere", async () => {
    const repo = folderWith({ ...calc, ...sumDuty });
    const proposals = proposalsOf(proposal(right, { reasons: { sums: "It adds." } }));
    const { code, stdout } = await cli([
      "repair",
      repo,
      ...script,
      "--proposals",
      proposals,
      "--out",
      join(folderWith(), "it's here"),
    ]);
    expect(code).toBe(0);
    expect(stdout).toContain("Duty sums passed: Add the two numbers.\n  | It adds.");
    execFileSync("sh", ["-c", /To apply: (.*)/.exec(stdout)[1]], { cwd: folderWith() });
    expect(read(repo, "calc.sh")).toBe(right);
  });

  it("repair exits 1 when all lose, and 2 when none could be judged", async () => {
    const repair = async (text) =>
      (await cli(["repair", folderWith(calc), ...script, "--proposals", proposalsOf(text)])).code;
    expect([await repair(proposal(wrong)), await repair("{")]).toEqual([1, 2]);
  });

  it("check exits 0 or 1, in colour when forced, but never against NO_COLOR", async () => {
    const check = (source, env) => cli(["check", folderWith({ ...calc, "calc.sh": source }), ...script], { env });
    expect(await check(right, { FORCE_COLOR: "1" })).toMatchObject({
      code: 0,
      stdout: expect.stringContaining(`${escapeCharacter}[32mGREEN`),
    });
    const plain = await check(wrong, { FORCE_COLOR: "1", NO_COLOR: "1" });
    expect(plain).toMatchObject({ code: 1, stdout: expect.stringContaining("RED:") });
    expect(plain.stdout).not.toContain(escapeCharacter);
  });

  it("keeps a project's text from driving the terminal or a CI system", async () => {
    const noise = `${escapeCharacter}[2J\u009b\u202e ##[error]`;
    const base = `: <<END\n::error::context\nEND\n`;
    const cwd = folderWith({ "calc.sh": base + wrong, "check.sh": `echo '${noise}'\n${calc["check.sh"]}` });
    const input = patchFor(cwd, { "calc.sh": `${base + calc["calc.sh"]}# ${noise}\n` });
    const [text, json] = await Promise.all(
      [[], ["--json"]].map((flags) => cli(["verify", ...script, "--patch", "-", ...flags], { cwd, input })),
    );
    for (const { stdout } of [text, json]) expect(stdout).not.toMatch(/(?!\n)\p{Cc}|\u202e|##\[|^\s*::/mu);
    expect(text.stdout).toContain("::error::context");
    expect(JSON.parse(json.stdout).diff).toContain(noise);
  });

  it("finishes its evidence when the reader of its output has left", async () => {
    const out = folderWith();
    spawnSync("sh", [
      "-c",
      '"$@" 2>&1 | true',
      "sh",
      process.execPath,
      cliPath,
      "check",
      folderWith(calc),
      ...script,
      "--out",
      out,
    ]);
    expect((await cliJson(["receipt", "verify", out])).valid).toBe(true);
  });

  it("ends in order on Ctrl-C, while a proposer is at work", async () => {
    const working = new EventTarget();
    const { url } = await serve(() => working.dispatchEvent(new Event("asked")));
    const { child, done } = startCli([
      "repair",
      folderWith(calc),
      ...script,
      "--model-cmd",
      `node -e 'fetch("${url}")'`,
      "--json",
    ]);
    await once(working, "asked");
    child.kill("SIGINT");
    const { code, stdout } = await done;
    expect({ code, ...JSON.parse(stdout) }).toMatchObject({ code: 2, reasons: [{ code: "cancelled" }] });
    expect(JSON.parse(read(JSON.parse(stdout).out, "receipt.json")).cleanup_verified).toBe(true);
  });

  it("with a broken sandbox, doctor names the remedy, nothing is judged, and only a demo runs directly", async () => {
    const tools = folderWith({ bwrap: "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1\n" });
    chmodSync(join(tools, "bwrap"), 0o755);
    for (const engine of ["docker", "podman"]) symlinkSync("bwrap", join(tools, engine));
    chmodSync(tools, 0o755);
    const options = { cwd: folderWith(calc), env: { PATH: `${tools}:${process.env.PATH}` } };
    expect(await cli(["doctor"], options)).toMatchObject({
      code: 2,
      stdout: expect.stringMatching(/broken +sandbox.*AppArmor/),
    });
    expect(await cliJson(["check", ...script], options)).toMatchObject({
      code: 2,
      reasons: [{ code: "sandbox_unavailable" }],
    });
    expect(await cli(["demo", "calculator"], options)).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/RED.*VERIFIED.*no sandbox.*GREEN/s),
    });
  });
});

describe.skipIf(lacks("sandbox", "pytest"))("demo", () => {
  it("retry: the rushed proposer runs out of attempts, and the careful one keeps both duties", async () => {
    const { code, scenes } = await cliJson(["demo", "retry"]);
    const [rushed, careful] = scenes.map(({ result }) => result);
    expect(code).toBe(0);
    expect(rushed.reasons.map(({ code }) => code)).toEqual([
      "attempts_exhausted",
      "protected_file",
      "contract_failure",
    ]);
    expect(Object.values(careful.policy_evidence).map(({ result }) => result)).toEqual(["passed", "passed"]);
  });

  it("bookings: the search finds the fix", async () => {
    const { code, scenes } = await cliJson(["demo", "bookings"]);
    expect(code).toBe(0);
    expect(scenes[0].result.diff).toContain("+            busy.append((first, max(last, end)))");
  });
});
