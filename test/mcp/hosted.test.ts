import { describe, expect, it } from "vitest";
import { calc, proposal, proposalsOf, right } from "../operations/calc.ts";
import { serveOverHttp } from "../support/git-server.ts";
import { lacks } from "../support/parts.ts";
import { codesOf, git, repositoryWith } from "../support/project.ts";
import { modern, overStdio, startHttp } from "./clients.ts";
import { sumOf, sums } from "./projects.ts";

const fix = { path: "sum.js", content: sumOf("a + b") };
const weakened = { path: "test/sum.test.js", content: "" };
const project = { ...sums, ".env": "KEY=SECRET_VALUE\n", "big.js": `// ${"x".repeat(70_000)}\n` };

describe.skipIf(lacks("sandbox"))("the tools that take a URL", () => {
  it("inspect, reproduce, prepare, verify and repair", async () => {
    const repo = repositoryWith(calc);
    const { url: repo_url, host, requests } = await serveOverHttp(repo);
    const judging = ["--public-test", "check.sh", "--no-install", "--proposals", proposalsOf(proposal(right))];
    const { call } = await overStdio(["--toolset", "all", "--allow-repo", repo_url, ...judging]);
    for (const tool of ["reproduce_python_project", "repair_github_project", "prepare_github_repair"]) {
      await expect(call(tool, { repo_url: `http://${host}/owner/other` })).rejects.toThrow(/^repository_not_allowed/);
      await expect(call(tool, { repo_url: repo })).rejects.toThrow("not a git URL");
    }
    expect(requests).toEqual([]);
    const commit = git(repo, "rev-parse", "HEAD");
    const inspection = await call("inspect_github_project", { repo_url });
    expect(inspection).toMatchObject({ evidence_level: "P1", commit, may_run: true });

    const prepared = await call("prepare_github_repair", { repo_url });
    expect(prepared).toMatchObject({ status: "failure_reproduced", verified_repair: false, commit, failing: 1 });
    expect(prepared.untrusted_source).toMatchObject([
      { path: "check.sh", editable: false },
      { path: "calc.sh", editable: true, content: calc["calc.sh"] },
    ]);
    const { baseline_sha256 } = prepared;
    expect(await call("reproduce_python_project", { repo_url })).toMatchObject({ baseline_sha256, commit });

    const changes = [{ path: "calc.sh", content: right }];
    const expected = { repo_url, expected_commit: commit, expected_baseline_sha256: baseline_sha256, changes };
    const verify = (unlike) => call("verify_github_patch", { ...expected, ...unlike });
    expect(await verify()).toMatchObject({ verified_repair: true, commit });
    const cheating = [...changes, { path: "check.sh", content: "" }];
    expect(codesOf(await verify({ changes: cheating }))).toEqual(["outside_editable_allowlist"]);
    expect(codesOf(await verify({ expected_baseline_sha256: "0".repeat(64) }))).toEqual(["target_mismatch"]);
    const repaired = await call("repair_github_project", { repo_url });
    expect(repaired).toMatchObject({ verified_repair: true, diff: expect.stringContaining(`+${right}`) });
    git(repo, "commit", "--allow-empty", "-qm", "moved on");
    expect(await verify()).toMatchObject({ verified_repair: false, reasons: [{ code: "target_mismatch" }] });
  });

  it("take a preparation once, as jobs on the platform toolset", async () => {
    const { url: repo_url } = await serveOverHttp(repositoryWith(project));
    const { call, finished, names } = await (await startHttp(["--allow-repo", repo_url])).streamable(modern);
    expect(names).toEqual([
      ...["get_repair_job", "rescue_python_snippet", "start_prepare_github_repair", "start_verify_github_patch"],
    ]);
    await expect(call("verify_patch")).rejects.toThrow("not found");
    const paths = ["./sum.js", weakened.path, ".env", "../outside", "big.js"];
    const preparation = await finished((await call("start_prepare_github_repair", { repo_url, paths })).job);
    const { failures, inventory, untrusted_source } = preparation.result.preparation;
    expect(failures[0].message).toContain("in $PROJECT/test");
    expect(inventory).toEqual(["sum.js", "package.json"]);
    expect(untrusted_source).toEqual([
      { path: "sum.js", editable: true, content: sums["sum.js"] },
      { path: weakened.path, editable: false, content: sums[weakened.path] },
    ]);
    expect(JSON.stringify(preparation)).not.toMatch(new RegExp(`SECRET|${process.env.XDG_STATE_HOME}`));

    const start = (unlike) =>
      call("start_verify_github_patch", { preparation_job_id: preparation.job_id, changes: [fix], ...unlike });
    await expect(start({ changes: [weakened] })).rejects.toThrow("inventory lacks test/sum.test.js");
    await expect(start({ expected_commit: "0".repeat(40) })).rejects.toThrow("another expected_commit");
    await expect(start({ preparation_job_id: "job_unknown" })).rejects.toThrow(/^not_found/);
    const [{ job }, retry] = await Promise.all([start(), start({ repo_url })]);
    expect(retry.job.job_id).toBe(job.job_id);
    await expect(start({ changes: [{ ...fix, content: sumOf("5") }] })).rejects.toThrow(/^preparation_used/);
    const ended = await finished(job);
    expect(ended).toMatchObject({ status: "completed", result: { repair: { verified_repair: true } } });
    expect(await finished((await start()).job)).toEqual(ended);
    await expect(start({ preparation_job_id: job.job_id })).rejects.toThrow("no completed preparation");
  });
});
