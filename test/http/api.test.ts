import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { Readable } from "node:stream";
import { describe, expect, it, onTestFinished } from "vitest";
import { redisIn, server, worker } from "../../scripts/daemons.ts";
import { sha256 } from "../../src/support/digest.ts";
import { patiently, sleeper } from "../mcp/projects.ts";
import { adding, calc, right } from "../operations/calc.ts";
import { cli, cliJson } from "../support/cli.ts";
import { lacks } from "../support/parts.ts";
import { folderWith, patchFor, repositoryWith } from "../support/project.ts";
import { archiveOf, clientOf, serving, snippet, tokens } from "./service.ts";

const script = ["--public-test", "check.sh"];
const bytesAt = async (url) => Buffer.from(await (await fetch(url)).arrayBuffer());

describe.skipIf(lacks("sandbox"))("serve", () => {
  it("verifies a patch for one tenant, streams its progress, and links to the signed originals", async () => {
    const repo = repositoryWith(calc);
    const { url, ann, bob, nobody, daemon } = await serving([
      "--allow-repo",
      `file://${repo}`,
      "--no-install",
      ...script,
    ]);
    const request = { repo_url: `file://${repo}`, patch: patchFor(repo, { "calc.sh": right }).toString() };
    const started = await ann.post("/v1/verify", request);
    expect(started).toMatchObject({ status: 202, job: { terminal: false } });
    const path = `/v1/jobs/${started.job.job_id}`;
    const follow = async (headers) =>
      (await fetch(`${url}${path}/events`, { headers: { Authorization: `Bearer ${tokens.ann}`, ...headers } })).text();
    expect(await follow()).toMatch(/id: 1\n.*"candidate":\{"index":0,"state":"verified".*event: end\n/s);
    expect(await follow({ "Last-Event-ID": "1" })).toMatch(/^event: progress\ndata: \{"sequence":2,/);

    const { job } = await ann.get(path);
    expect(job).toMatchObject({ verdict: "verified", result: { repair: { verified_repair: true } } });
    const [runId] = job.run_ids;
    expect((await ann.get("/v1/jobs")).jobs).toMatchObject([{ job_id: job.job_id, title: request.repo_url }]);
    expect((await ann.get(`/v1/runs/${runId}/patch?offset=5&max_bytes=5`)).content).toBe("--git");
    expect((await bob.get("/v1/jobs")).jobs).toEqual([]);
    const pried = [
      bob.get(path),
      bob.get(`${path}/events`),
      bob.post(`${path}/cancel`),
      bob.post(`/v1/runs/${runId}/link`),
      bob.get(`/v1/runs/${runId}/patch`),
    ];
    expect((await Promise.all(pried)).map(({ status }) => status)).toEqual([404, 404, 404, 404, 404]);

    const link = (await ann.post(`/v1/runs/${runId}/link`)).url;
    const { files } = await nobody.get(`${link}view.json`);
    const patch = await bytesAt(`${url}${link}files/repair.patch`);
    expect(files).toContainEqual({ name: "repair.patch", bytes: patch.length, sha256: sha256(patch) });
    const unpacked = folderWith();
    execFileSync("tar", ["-xzf", "-", "-C", unpacked], { input: await bytesAt(`${url}${link}bundle.tar.gz`) });
    expect(await cliJson(["receipt", "verify", join(unpacked, runId)])).toMatchObject({ code: 0 });
    expect(existsSync(join(process.env.XDG_STATE_HOME, "patchwarden/runs", runId))).toBe(false);
    expect((await nobody.get(`${link}files/..%2F..%2Ftoken`)).status).toBe(404);
    const brief = (await ann.post(`/v1/runs/${runId}/link?expires_in=1`)).url;
    await expect.poll(async () => (await nobody.get(`${brief}view.json`)).status, patiently).toBe(410);

    const metrics = await (
      await fetch(`${url}/metrics`, { headers: { Authorization: `Bearer ${tokens.bob}` } })
    ).text();
    expect(metrics).toContain('patchwarden_jobs{status="queued"} 0');
    expect(metrics).toContain('route="/v1/verify",status="202"');
    const lines = daemon.output.split("\n").filter((line) => line.startsWith("{"));
    expect(lines.map((line) => JSON.parse(line))).toContainEqual(
      expect.objectContaining({ msg: "job ended", tenant: "ann", status: "completed" }),
    );
    for (const secret of [tokens.ann, link.slice(3, 40), job.job_id])
      expect(daemon.output + metrics).not.toContain(secret);
  });

  it("makes a token, and refuses strangers, commands, paths and what is too large", async () => {
    const { url, daemon } = await server([], {});
    onTestFinished(() => daemon.stop());
    const token = readFileSync(/Tokens: (.*)/.exec(daemon.output)[1], "utf8").trim();
    const own = clientOf(url, token);
    const refusals = [
      [clientOf(url).get("/v1/jobs"), 401, "unauthorized"],
      [clientOf(url, tokens.ann).get("/metrics"), 401, "unauthorized"],
      [own.get("/v1/jobs", { Origin: "https://other.example" }), 403, "not_allowed"],
      [own.post("/v1/repair", { repo_url: `file://${folderWith()}` }), 403, "repository_not_allowed"],
      [own.post("/v1/repair", { archive: "AAAA" }), 403, "not_allowed"],
      [own.post("/v1/repair", { repo_url: folderWith() }), 400, "usage_error"],
      [own.post("/v1/repair", {}), 400, "usage_error"],
      [own.post("/v1/snippet", { ...snippet, modelCmd: "true" }), 400, "usage_error"],
      [own.post("/v1/snippet?wait=51", snippet), 400, "usage_error"],
      [own.post("/v1/snippet", "{"), 400, "usage_error"],
      [own.post("/v1/snippet", { original_code: "x".repeat(5e6) }), 413, "input_too_large"],
      [own.get("/v1/jobs/error"), 404, "not_found"],
      [own.get("/r/e30.e30/view.json"), 404, "not_found"],
    ];
    for (const [asked, status, code] of refusals) expect(await asked).toMatchObject({ status, error: { code } });
    const asOther = (path) =>
      new Promise((resolve) =>
        get(url + path, { headers: { Host: "other.example" } }, (answer) => resolve(answer.resume().statusCode)),
      );
    expect([await asOther("/"), await asOther("/healthz")]).toEqual([403, 200]);
    expect((await own.get("/v1/jobs")).jobs).toEqual([]);
    const chunked = async (path, ...parts) => {
      const headers = { Authorization: `Bearer ${token}`, "Idempotency-Key": "" };
      return (await fetch(url + path, { method: "POST", headers, body: Readable.from(parts), duplex: "half" })).status;
    };
    const starts = [
      await chunked("/v1/snippet", '{"original_code":', '"1"}'),
      await chunked("/v1/snippet", '{"original_code":"2"}'),
    ];
    expect([...starts, await chunked("/v1/jobs/none/cancel")]).toEqual([202, 202, 404]);

    const { paths } = await clientOf(url).get("/openapi.json");
    expect(paths["/v1/snippet"].post.requestBody.content["application/json"].schema.required).toEqual([
      "original_code",
    ]);
    const docs = readFileSync("docs/service.md", "utf8");
    expect(Object.keys(paths).filter((path) => !docs.includes(`${path}\``))).toEqual([]);
  });

  it("holds each tenant to its own limits, and cancels a job with its processes", async () => {
    const { files, isAsleep } = sleeper();
    const flags = ["--allow-uploads", ...script, "--job-workers", "1"];
    const { ann, bob } = await serving(flags, { ann: { max_queued: 1 }, bob: { rate_limit: 1 } });
    const { job } = await ann.post("/v1/repair", { archive: archiveOf(folderWith(files)).toString("base64") });
    await expect.poll(isAsleep, patiently).toBe(true);
    const key = { "Idempotency-Key": "k" };
    const queued = await ann.post("/v1/snippet", snippet, key);
    expect((await ann.post("/v1/snippet", snippet, key)).job.job_id).toBe(queued.job.job_id);
    expect((await ann.post("/v1/snippet", { original_code: "1" }, key)).status).toBe(409);
    const [full, first, second] = [
      await ann.post("/v1/snippet", snippet),
      await bob.post("/v1/snippet", snippet, key),
      await bob.post("/v1/snippet", snippet),
    ];
    expect([full, first, second]).toMatchObject([
      { status: 429, error: { code: "queue_full" } },
      { status: 202 },
      { status: 429, error: { code: "rate_limited" } },
    ]);
    expect(Number(full.headers.get("Retry-After"))).toBeGreaterThan(0);
    expect((await ann.post(`/v1/jobs/${job.job_id}/cancel`)).job.status).toBe("cancelled");
    expect(isAsleep()).toBe(false);
    expect((await ann.get(`/v1/jobs/${queued.job.job_id}?wait=50`)).job.verdict).toBe("verified");
  });

  it("shows sealed tests only to a tenant that may see them", async () => {
    const sealed = join(folderWith({ "unseen_name.sh": '. ./calc.sh\n[ "$(add 1 1)" = 2 ]\n' }), "unseen_name.sh");
    const { url, ann, bob } = await serving(["--allow-uploads", "--sealed", sealed, ...script], {
      bob: { sees_sealed_tests: true },
    });
    const project = folderWith(calc);
    const request = {
      archive: archiveOf(project).toString("base64"),
      patch: patchFor(project, { "calc.sh": adding("$1 * $2 - 1") }).toString(),
    };
    const seenBy = async (tenant) => {
      const { job } = await tenant.post("/v1/verify?wait=50", request);
      expect(job.result.repair.reasons).toMatchObject([{ code: "sealed_test_failed" }]);
      const link = url + (await tenant.post(`/v1/runs/${job.run_ids[0]}/link`)).url;
      return JSON.stringify(job) + (await bytesAt(`${link}view.json`)) + (await bytesAt(`${link}files/evidence.json`));
    };
    const [open, whole] = await Promise.all([ann, bob].map(seenBy));
    expect([open.includes("unseen_name"), whole.includes("unseen_name")]).toEqual([false, true]);
  });

  it.skipIf(lacks("pytest"))("keeps a demo's own sealed test as close", async () => {
    const { url, ann } = await serving();
    const { job } = await ann.post("/v1/demo?wait=50", { name: "discount" });
    const [runId] = job.run_ids;
    const link = url + (await ann.post(`/v1/runs/${runId}/link`)).url;
    const { run, files } = JSON.parse(await bytesAt(`${link}view.json`));
    expect([job.result.demo.ok, run.sealed.withheld, files]).toMatchObject([true, true, [{ name: "repair.patch" }]]);
    const { content } = await ann.get(`/v1/runs/${runId}/evidence?max_bytes=32000`);
    expect(JSON.parse(content).sealed).toEqual({ candidates_tried: 3 });
    expect(JSON.stringify([job, run, content])).not.toContain("sealed_test.py");
  });

  it("fails a job closed where there is no sandbox, and takes no --sandbox none", async () => {
    const { ann } = await serving(["--sandbox", "bubblewrap"], { env: { PATH: folderWith() } });
    const { job } = await ann.post("/v1/snippet?wait=50", snippet);
    expect(job).toMatchObject({
      verdict: "inconclusive",
      result: { snippet: { reasons: [{ code: "sandbox_unavailable" }] } },
    });
    expect(await cli(["serve", "--sandbox", "none"])).toMatchObject({ code: 2 });
  });

  it.skipIf(lacks("redis"))("keeps nothing in a replica: any answers for what another took", async () => {
    const redis = await redisIn(folderWith());
    onTestFinished(() => redis.daemon.stop());
    const [flags, state] = [["--redis", redis.url], folderWith()];
    const [one, other] = await Promise.all(
      [1, 2].map(() => serving(flags, { ann: { rate_limit: 1 }, env: { XDG_STATE_HOME: state } })),
    );
    const { job } = await one.ann.post("/v1/snippet", snippet);
    expect((await other.ann.post("/v1/snippet", snippet)).status).toBe(429);
    const working = await worker(flags, {});
    onTestFinished(() => working.stop());
    const ended = (await other.ann.get(`/v1/jobs/${job.job_id}?wait=50`)).job;
    const { url } = await one.ann.post(`/v1/runs/${ended.run_ids[0]}/link`);
    await one.daemon.stop("SIGKILL");
    expect((await other.nobody.get(`${url}view.json`)).run.verdict).toBe("verified");
    expect(readdirSync(state)).toEqual([]);
    await redis.daemon.stop();
    expect(await other.nobody.get("/healthz")).toMatchObject({ status: 503 });
  });
});
