import { readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, it, vi } from "vitest";
import {
  agent,
  agentLogs,
  broken,
  calc,
  read,
  repairCalc,
  right,
  statusesOf,
  writes,
  wrong,
} from "../operations/calc.ts";
import { cli } from "../support/cli.ts";
import { lacks } from "../support/parts.ts";
import { codesOf, folderWith, git, readRunFile, repositoryWith } from "../support/project.ts";
import { serve } from "./server.ts";

const runOnce = (modelCmd, options) => repairCalc({ modelCmd, maxAttempts: 1, ...options });

afterEach(() => vi.unstubAllEnvs());

describe.skipIf(lacks("sandbox"))("--model-cmd", () => {
  it("runs with no shell, and fills in {index}", async () => {
    const long = "a. ".repeat(200);
    const result = await runOnce(`echo n{index} $HOME ; touch made * '${long}'`, { samples: 2 });
    expect(agentLogs(result)).toEqual([0, 1].map((index) => `n${index} $HOME ; touch made * ${long}\n`));
  });

  it("gives each candidate a fresh workspace, and its TTC variables", async () => {
    const result = await runOnce(agent('echo "$TTC_INDEX $TTC_CANDIDATE" *; echo > "mark$1"'), {
      samples: 2,
      workers: 1,
      artifact: "calc.sh",
    });
    expect(agentLogs(result)).toEqual([0, 1].map((index) => `${index} calc.sh calc.sh check.sh\n`));
  });

  it("shows only the variables and paths that were passed, read-only, and records no passed value", async () => {
    vi.stubEnv("PASSED_TOKEN", "a-passed-secret");
    vi.stubEnv("OTHER_TOKEN", "another-secret");
    const [passed, other] = [folderWith({ file: "passed file\n" }), folderWith({ file: "other file\n" })];
    const script = `exec 2>/dev/null; echo "<$PASSED_TOKEN><$OTHER_TOKEN>"; cat ${passed}/file ${other}/file .env; touch ${passed}/new`;
    const repo = folderWith({ ...calc, ".env": "KEY=1" });
    const result = await runOnce(agent(script), { repo, passEnv: ["PASSED_TOKEN"], passPath: [passed] });
    expect(agentLogs(result)).toEqual(["<[PASSED_TOKEN]><>\npassed file\n"]);
    expect(readdirSync(passed)).toEqual(["file"]);
    expect(JSON.stringify(result) + read(result.out, "audit.jsonl")).not.toContain("a-passed-secret");
  });

  it("runs a program in a passed folder by its link, as a virtualenv needs", async () => {
    const tools = folderWith();
    symlinkSync("/bin/sh", join(tools, "linked"));
    expect(agentLogs(await runOnce(`${tools}/linked -c 'echo $0'`, { passPath: [tools] }))).toEqual([
      `${tools}/linked\n`,
    ]);
  });

  it("has the network, to reach its model", async () => {
    const { url } = await serve((response) => response.end(right));
    const script = `fetch("${url}").then((reply) => reply.text()).then((text) => fs.writeFileSync("calc.sh", text))`;
    const result = await runOnce(`node -e '${script}'`);
    expect(result.verdict).toBe("verified");
    expect(readRunFile(result, "evidence.json").candidates[0].proposer_run).toMatchObject({
      exit_code: 0,
      network: "the host's",
    });
  });

  it("field case: takes an agent's source change alone, whatever it built and whatever its exit code", async () => {
    const repo = repositoryWith({ ...calc, ".gitignore": "build/\n__pycache__/\n", "build/old": "old" });
    const script = `${writes(right)}; mkdir __pycache__; echo > __pycache__/a.pyc; echo > build/new; rm build/old; exit 1`;
    const result = await runOnce(agent(script), { repo, apply: true });
    expect(result).toMatchObject({ verdict: "verified", applied: true, candidates: [{ paths: ["calc.sh"] }] });
    expect(result.diff.match(/^[-+]add.*\n/gm)).toEqual([`-${broken}`, `+${right}`]);
    expect(git(repo, "status", "--porcelain", "--ignored")).toBe("M calc.sh\n!! build/");
    expect([read(repo, "calc.sh"), readdirSync(join(repo, "build"))]).toEqual([right, ["old"]]);
  });

  it("field case: an agent that prints an error, edits nothing and exits 0 gives no patch, and shows its last words", async () => {
    const modelCmd = agent("seq 1000; echo 'Error: out of credit' >&2");
    const args = ["--public-test", "check.sh", "--model-cmd", modelCmd, "--max-attempts", "1"];
    const { code, stdout } = await cli(["repair", folderWith(calc), ...args]);
    expect(code).toBe(1);
    expect(stdout).toMatch(/No patch: the command changed nothing.*1000.*Error: out of credit.*\[no_patch\]/s);
  });

  it("keeps the lower index of two equal fixes, whichever came first", async () => {
    const result = await runOnce(agent(`[ $1 = 0 ] && sleep 1; ${writes(right)}`), { samples: 2, workers: 2 });
    expect(statusesOf(result)).toEqual(["passed", "duplicate"]);
  });

  it.each([
    ["provider_error", "echo out of credit; exit 3", {}, /exit code 3.*out of credit/s],
    ["artifact_missing", "true", { artifact: "answer.txt" }, /did not write answer\.txt/],
    ["timeout", "sleep 600", { proposerTimeout: 0.5 }, /--proposer-timeout/],
    ["output_limit", "yes", { maxOutputBytes: 10_000 }, /--max-output-bytes/],
    ["candidate_byte_limit", "head -c 5000 /dev/zero > big", { maxCandidateBytes: 100 }, /With big/],
    ["background_process", `${writes(right)}; sleep 600 &`, {}, /left sleep running/],
    ["out_of_scope_change", "ln -s /elsewhere link", {}, /link/],
    ["out_of_scope_change", `${writes(wrong)}; echo true > check.sh`, {}, /check\.sh/],
  ])("gives %s for `%s`", async (status, script, options, message) => {
    const result = await runOnce(agent(script), options);
    expect(result).toMatchObject({ selection: "NO_SELECTION", candidates: [{ status }] });
    expect(result.candidates[0].reasons[0].message).toMatch(message);
  });

  it("names a program that is not there", async () => {
    expect(codesOf(await runOnce("no-such-agent --go"))).toEqual(["provider_unavailable"]);
  });
});
