import { execFileSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { DEFAULT_REQUEST_TIMEOUT_MSEC } from "@modelcontextprotocol/client";
import { describe, expect, it } from "vitest";
import { openDatabase } from "../../src/jobs/sqlite/database.ts";
import { doorOptions } from "../../src/mcp/serve.ts";
import { sha256 } from "../../src/support/digest.ts";
import { calc, proposal, proposalsOf, read, right, wrong } from "../operations/calc.ts";
import { lacks } from "../support/parts.ts";
import { codesOf, folderWith, git, patchFor, repositoryWith, writeFiles } from "../support/project.ts";
import { modern, overStdio } from "./clients.ts";
import { patiently, sleeper, sumOf, sums, testOf } from "./projects.ts";

const public_test = "check.sh";

describe.skipIf(lacks("sandbox"))("the local tools over stdio", () => {
  it("verifies, repairs and hands out artifacts in the repository that it was started in", async () => {
    const repo = repositoryWith(calc);
    const proposals = proposalsOf(proposal(wrong), proposal(`# é\n${right}`));
    const { call, artifact, tools, names, faults } = await overStdio(["--proposals", proposals, "--samples", "2"], {
      cwd: repo,
    });
    expect(names).toEqual([
      ...["cancel_repair_job", "get_repair_artifact", "get_repair_job", "repair_project", "rescue_python_snippet"],
      ...["run_interview_demo", "verify_patch", "windows_environment_probe"],
    ]);
    for (const tool of tools) expect(tool).toMatchObject({ outputSchema: { type: "object" }, annotations: {} });

    const heard = [];
    const patch = patchFor(repo, { "calc.sh": wrong }).toString();
    const refused = await call("verify_patch", { public_test, patch }, { onprogress: (step) => heard.push(step) });
    expect(refused).toMatchObject({ verdict: "rejected", verified_repair: false, job: { status: "completed" } });
    expect(heard[1]).toEqual({ progress: 2, message: "Base: 1 failing, 0 passing" });
    await expect(artifact(refused.run_id, "patch")).rejects.toThrow("not_found");

    const repaired = await call("repair_project", { public_test });
    expect(repaired).toMatchObject({ verified_repair: true, evidence_level: "P3", changed_files: ["calc.sh"] });
    expect(git(repo, "status", "--porcelain")).toBe("");
    const joined = await artifact(repaired.run_id, "patch", 31);
    expect([joined, repaired.diff]).toEqual(Array(2).fill(read(repaired.folder, "repair.patch")));
    expect(repaired.artifacts[0]).toMatchObject({ artifact: "patch", sha256: sha256(joined) });
    expect(await artifact(repaired.run_id, "report")).toContain("# patchwarden repair: verified");
    const evidence = await artifact(repaired.run_id, "evidence");
    expect(JSON.parse(evidence).candidates[1].runs.judged.tests).toMatchObject([{ before: "failed", after: "passed" }]);
    for (const path of [repo, process.env.XDG_STATE_HOME]) expect(evidence).not.toContain(path);
    await expect(artifact("../../signing-key", "patch")).rejects.toThrow("not_found");

    execFileSync("git", ["apply"], { cwd: repo, input: joined });
    git(repo, "commit", "-qam", "fix");
    expect(await call("verify_patch", { public_test, base: "HEAD~" })).toMatchObject({ verdict: "verified" });

    const probe = await call("windows_environment_probe");
    expect(probe.executed).toBe(false);
    const commands = new Set(probe.powershell_script.match(/\b[A-Z][a-zA-Z]+(?=-[A-Z][a-z])/g));
    expect([...commands].sort()).toEqual(["ConvertTo", "ForEach", "Get"]);
    await expect(call("inspect_github_project", { repo_url: "file:///nowhere" })).rejects.toThrow("not found");
    expect(faults).toEqual([]);
  });

  it("keeps to its roots, and takes nothing of the operator's as an argument", async () => {
    const [root, outside] = [repositoryWith({ "app/calc.sh": "", ".env": "KEY=1" }), folderWith(calc)];
    symlinkSync(outside, join(root, "out"));
    symlinkSync(join(outside, "check.sh"), join(root, "linked.sh"));
    const state = process.env.XDG_STATE_HOME;
    const part = repositoryWith({ "open/calc.sh": "", "closed/x": "" });
    const { call } = await overStdio([
      ...[root, join(part, "open"), state].flatMap((one) => ["--root", one]),
      "--must-pass",
      "x",
    ]);
    const escapes = [
      ...[outside, "out", "out/missing", "..", `${root}-more`, "a\0b", join(part, "open")].map((repo) => ({ repo })),
      ...[{ sealed: outside }, { sealed: "out" }, { public_test: "linked.sh" }, { must_pass: ["y"] }],
      ...[{ repo: ".git" }, { repo: "app", public_test: "../.env" }, { repo: join(state, "patchwarden") }],
    ];
    for (const tool of ["verify_patch", "repair_project"])
      for (const request of escapes) await expect(call(tool, request)).rejects.toThrow(/^not_allowed/);
    await expect(call("verify_patch", { repo: "file:///x" })).rejects.toThrow("does not exist");
    for (const name of ["sandbox", "python", "test_cmd", "model_cmd", "provider", "timeout", "out", "apply"])
      await expect(call("repair_project", { [name]: "none" })).rejects.toThrow("Unrecognized key");
  });

  it("field case: prints only JSON-RPC over noisy tests, and says nothing of the sealed ones anywhere", async () => {
    const sealed = testOf("SECRET_NAME", "console.log('SECRET_LOG'); assert.equal(add(40, 2), 42, 'SECRET_WHY')");
    const repo = repositoryWith({ ...sums, "hidden/SECRET_FILE.test.js": sealed });
    const { call, artifact, transport } = await overStdio(["--sealed", "hidden"], { cwd: repo });
    // The client passes over a line that is not JSON, and these tests are noisy.
    const printed = [];
    transport._process.stdout.on("data", (chunk) => printed.push(chunk));
    const said = [];
    const verify = async (request) => {
      const result = await call("verify_patch", request, { onprogress: ({ message }) => said.push(message) });
      said.push(result, ...(await Promise.all(result.artifacts.map((one) => artifact(result.run_id, one.artifact)))));
      return result;
    };
    const overfit = await verify({ patch: patchFor(repo, { "sum.js": sumOf("a + b - (a > b)") }).toString() });
    expect(codesOf(overfit)).toEqual(["sealed_test_failed"]);
    expect(JSON.parse(await artifact(overfit.run_id, "evidence")).sealed).toEqual({ candidates_tried: 1 });
    expect(read(process.env.XDG_STATE_HOME, "patchwarden/runs", overfit.run_id, "evidence.json")).toContain(
      "SECRET_WHY",
    );
    // Against an older base, a change to the sealed tests is part of the patch.
    writeFiles(repo, { "hidden/SECRET_FILE.test.js": `${sealed}// SECRET_EDIT\n` });
    expect(codesOf(await verify({}))).toEqual(["protected_file"]);
    expect(JSON.stringify(said)).not.toMatch(/SECRET|hidden|Sealed,|probe[^s]|"folder"/);
    for (const line of `${Buffer.concat(printed)}`.trimEnd().split("\n")) expect(JSON.parse(line).jsonrpc).toBe("2.0");
    for (const request of [{ public_test: "hidden/SECRET_FILE.test.js" }, { repo: "hidden" }, { sealed: "test" }])
      await expect(call("verify_patch", request)).rejects.toThrow(/^not_allowed/);
  });

  it("answers a long call with a job, bounds its queue, and ends a cancelled job's processes", async () => {
    const { files, isAsleep } = sleeper();
    const flags = ["--root", folderWith(files), "--wait", "0", "--job-workers", "1", "--max-queued", "1"];
    const { call } = await overStdio(flags, { options: modern });
    const first = await call("verify_patch", { public_test, patch: "" });
    expect(first).toEqual({
      job: expect.objectContaining({ terminal: false, job_id: expect.stringMatching(/^.{36}$/) }),
    });
    await expect.poll(isAsleep, patiently).toBe(true);
    const { job_id } = first.job;
    expect((await call("get_repair_job", { job_id })).job).toMatchObject({ progress: "Running script on the base" });
    const second = await call("repair_project", { public_test });
    await expect(call("repair_project", { public_test })).rejects.toThrow(/^queue_full.*Try again/);
    await expect(call("get_repair_job", { job_id, wait_seconds: 21 })).rejects.toThrow("wait_seconds");
    for (const { job } of [second, first])
      expect((await call("cancel_repair_job", { job_id: job.job_id })).job.status).toBe("cancelled");
    expect(isAsleep()).toBe(false);
  });

  it("rescues a snippet, and waits for it where the toolset cannot poll", async () => {
    const { call, names } = await overStdio(["--toolset", "snippet", "--wait", "0"]);
    expect(names).toEqual(["rescue_python_snippet"]);
    const original_code = "xs = input().split()\nprint(xs[len(xs)])\n";
    const rescue = (candidate_code) =>
      call("rescue_python_snippet", {
        ...{ original_code, candidate_code, reported_error: "IndexError" },
        test_cases: [{ name: "last", stdin: "a b c", expected_stdout: "c\n" }],
      });
    const fixed = await rescue(original_code.replace("len(xs)", "-1"));
    expect(fixed).toMatchObject({ status: "fix_verified", fix_verified: true, evidence_level: "S2" });
    expect(fixed.test_results).toMatchObject([{ before: { error_type: "IndexError" }, after: { stdout: "c\n" } }]);
    const noisy = await rescue("print(input() * 10_000)");
    expect([noisy.status, JSON.stringify(noisy).length < 8000]).toEqual(["candidate_failed", true]);
    await expect(call("rescue_python_snippet", { original_code, provider: "claude" })).rejects.toThrow("Unrecognized");
  });

  it("leaves no job behind for a caller who hung up without its id", async () => {
    const { files, isAsleep } = sleeper();
    const { call, client } = await overStdio(["--root", folderWith(files), "--job-workers", "1"]);
    const calls = [1, 2].map(() => call("repair_project", { public_test, issue: "abandoned" }).catch(String));
    await expect.poll(isAsleep, patiently).toBe(true);
    await Promise.all([client.close(), ...calls]);
    const database = openDatabase(join(process.env.XDG_STATE_HOME, "patchwarden/jobs/v1.sqlite"));
    const left = database.rows(
      "SELECT cancel_requested FROM jobs JOIN inputs ON job = id WHERE input LIKE '%abandoned%'",
      {},
    );
    database.close();
    expect(left).toEqual([{ cancel_requested: 1 }, { cancel_requested: 1 }]);
  });

  it("field case: gives a slow job's id before a client gives up, and its result even after a restart", async () => {
    // The wait is cut to nothing below, so that the job need not take minutes.
    expect(doorOptions.parse({}).wait * 1000).toBeLessThanOrEqual(DEFAULT_REQUEST_TIMEOUT_MSEC - 10_000);
    const { files, isAsleep } = sleeper();
    const repo = folderWith(files);
    const start = () => overStdio(["--root", repo, "--wait", "0"]);
    const patch = patchFor(repo, { "calc.sh": right }).toString();
    const before = await start();
    const { job } = await before.call("verify_patch", { public_test, patch });
    await expect.poll(isAsleep, patiently).toBe(true);
    await before.client.close();
    await expect.poll(isAsleep, patiently).toBe(false);
    writeFiles(repo, calc);
    expect((await (await start()).finished(job)).result.repair.verified_repair).toBe(true);
  });
});
