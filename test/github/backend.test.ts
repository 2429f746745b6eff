import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { filesInZip } from "../../src/github/backend/archive.ts";
import { payloadLimits } from "../../src/github/backend/options.ts";
import { decodePayload, encodePayload, rulesOf } from "../../src/github/backend/payload.ts";
import { nonceOf } from "../../src/github/backend/performer.ts";
import { writesOnly } from "../../src/github/backend/sent-files.ts";
import { performerFor, serverGrantOf } from "../../src/jobs/back-end.ts";
import { SqliteStore } from "../../src/jobs/sqlite/store.ts";
import { Worker } from "../../src/jobs/worker.ts";
import { formatPatch } from "../../src/patch/format.ts";
import { changesFromFiles } from "../../src/patch/whole-files.ts";
import { sha256 } from "../../src/support/digest.ts";
import { serving } from "../http/service.ts";
import { overStdio } from "../mcp/clients.ts";
import { calc, right } from "../operations/calc.ts";
import { damaged } from "../support/damage.ts";
import { lacks } from "../support/parts.ts";
import { folderWith, repositoryWith } from "../support/project.ts";
import { actionsStandIn, actionsToken, pinned, runWorkflow, zipOf } from "./actions-stand-in.ts";

process.env.PATCHWARDEN_ACTIONS_TOKEN = actionsToken;

const judging = ["--public-test", "check.sh", "--no-install"];
const fix = { path: "calc.sh", content: right };
const never = () => new Promise(() => {});

/** A real verification, which the tests of the server's checks play back with one thing changed. */
const recorded = {};

function playBack(edit = () => {}) {
  return ({ nonce, payload }) => {
    const files = { ...recorded.files };
    const reply = { ...JSON.parse(files["result.json"]), nonce, payload_sha256: decodePayload(payload).sha256 };
    edit(reply, files);
    return { ...recorded, files: { ...files, "result.json": JSON.stringify(reply) } };
  };
}

/** Changes a file, and the hashes that the workflow states for it. */
function forge({ outcome }, files, name, content) {
  files[name] = content;
  outcome.files[name] = sha256(content);
  for (const listed of outcome.result.artifacts) if (listed.artifact === name) listed.sha256 = sha256(content);
}

async function setUp({ patience = 30, ...how } = {}) {
  const github = await actionsStandIn(folderWith(), { work: playBack(), ...how });
  const flags = { actionsRepo: "owner/runner", actionsCommit: pinned, actionsPoll: 0.01, actionsPatience: patience };
  const grant = serverGrantOf(
    { ...flags, githubApiUrl: github.api, allowRepo: [github.url], root: [folderWith()] },
    true,
  );
  const { perform, close } = performerFor(grant);
  onTestFinished(close);
  const job = {
    ...{ id: `job_${randomBytes(24).toString("base64url")}`, tenant: "a", title: "", createdAt: Date.now() },
    ...{ kind: "verify_github_patch", input: { ...recorded.request, repo_url: github.url } },
  };
  const attempt = (unlike, isFirst = true) =>
    perform({ ...job, ...unlike }, new AbortController().signal, vi.fn(), async () => isFirst);
  return { github, job, perform, attempt };
}

describe.skipIf(lacks("sandbox"))("the Actions back end", () => {
  it("prepares and verifies in the workflow, and runs nothing on the server", async () => {
    const sealed = { "hush.sh": '. ./calc.sh\n[ "$(add 4 4)" = 8 ] # hush-hush\n' };
    const flags = [...judging, "--sealed", "hush.sh"];
    const github = await actionsStandIn(repositoryWith({ ...calc, ...sealed }), { options: flags.join(" ") });
    const { ann, url } = await serving([...github.flags, ...flags]);
    const repo_url = github.url;
    const { job: prepared } = await ann.post("/v1/prepare?wait=20", { repo_url });
    const { preparation } = prepared.result;
    expect(preparation).toMatchObject({ status: "failure_reproduced", inventory: ["calc.sh"] });
    expect(preparation.notes.join()).toContain("at most 3 files, of 12000 characters each");

    const verify = (changes) =>
      ann.post("/v1/verify-prepared?wait=20", { preparation_job_id: prepared.job_id, changes });
    expect(await verify([{ ...fix, content: "x".repeat(12_001) }])).toMatchObject({ status: 413 });
    expect(await ann.post("/v1/check", { repo_url })).toMatchObject({ status: 403, error: { code: "not_allowed" } });
    const { repair } = (await verify([fix])).job.result;
    expect(repair).toMatchObject({ verified_repair: true, commit: preparation.commit });
    const link = await ann.post(`/v1/runs/${repair.run_id}/link`);
    expect(await (await fetch(`${url}${link.url}files/repair.patch`)).text()).toContain(`+${right}`);

    expect(github.dispatches()).toHaveLength(2);
    expect(github.runs[0].inputs.nonce).toBe(nonceOf(prepared.job_id));
    expect(existsSync(join(process.env.XDG_STATE_HOME, "patchwarden/checkouts"))).toBe(false);
    expect(github.storage.requests.map(({ headers }) => headers.authorization)).toEqual([undefined, undefined]);
    const { code, files, artifact, inputs, log } = github.runs[1];
    const { request } = decodePayload(inputs.payload);
    expect(Object.keys(files)).toEqual(["bundle", "evidence", "patch", "report", "result.json", "signing.pub", "view"]);
    const shown = [JSON.stringify(request), log, gunzipSync(files.bundle), ...Object.values(files)].join();
    expect(shown.match(/.{0,80}(github_pat_|ghs_|hush).{0,80}/g)).toBeNull();
    Object.assign(recorded, { code, files, artifact, request: request.input });
  });

  it("passes on the workflow's refusal of a server whose rules differ", async () => {
    const github = await actionsStandIn(folderWith());
    const { call } = await overStdio([...github.flags, "--toolset", "all", "--actions-max-files", "4"]);
    await expect(call("prepare_github_repair", { repo_url: github.url })).rejects.toThrow(/^not_allowed.*differ/);
  });

  it("has the workflow hold to its own allow-list and limits, whoever dispatches", async () => {
    const github = await actionsStandIn(folderWith());
    const rules = rulesOf({ allowed: [github.url], run: {} }, payloadLimits.parse({}));
    const refusalOf = async (input) => {
      const { encoded } = encodePayload({
        kind: "verify_github_patch",
        rules,
        input: { ...recorded.request, ...input },
      });
      const { files } = await runWorkflow(github.url, { nonce: "0".repeat(64), payload: encoded });
      return JSON.parse(files["result.json"]).outcome.error.code;
    };
    expect(await refusalOf({ repo_url: `${github.url}-other` })).toBe("repository_not_allowed");
    expect(await refusalOf({ repo_url: github.url, changes: [fix, fix, fix, fix] })).toBe("input_too_large");
    expect(github.requests).toEqual([]);
  });

  const edited = (edit) => ({ work: playBack(edit) });
  it.each([
    ["workflow is not", { run: { path: ".github/workflows/other.yml" } }],
    ["workflow is not", { run: { head_repository: { full_name: "stranger/runner" } } }],
    ["ref is not main", { run: { head_branch: "other" } }],
    ["head commit", { run: { head_sha: "1".repeat(40) } }],
    ["another run's", { upload: { workflow_run: { id: 9, head_sha: pinned } } }],
    ["digest", { upload: { digest: `sha256:${"0".repeat(64)}` } }],
    ["digest", { upload: { digest: null } }],
    ["has over", { upload: { size_in_bytes: 1e9 } }],
    ["layout", { extra: [["inner/patch", ""]] }],
    ["layout", { extra: [["patch", ""]] }],
    ["layout", edited((reply) => delete reply.outcome)],
    ["another nonce", edited((reply) => Object.assign(reply, { nonce: "0".repeat(64) }))],
    ["payload hash", edited((reply) => Object.assign(reply, { payload_sha256: "0".repeat(64) }))],
    ["patch hash", edited((_, files) => Object.assign(files, { patch: `${files.patch}\n` }))],
    ["patch hash", edited((_, files) => delete files.patch)],
    ["patch hash in its bundle", edited((reply, files) => forge(reply, files, "patch", `${files.patch}\n`))],
    [
      "not the changes",
      edited((reply, files) => forge(reply, files, "patch", `${files.patch}`.replaceAll("calc", "x"))),
    ],
    ["disagree", edited(({ outcome }) => Object.assign(outcome.result, { verdict: "rejected" }))],
    ["another commit", edited(({ outcome }) => Object.assign(outcome.result, { commit: pinned }))],
  ])("does not believe a result: %s (%#)", async (why, how) => {
    const { attempt } = await setUp(how);
    await expect(attempt()).rejects.toMatchObject({ code: "result_untrusted", message: expect.stringContaining(why) });
  });

  it.each([
    ["times out", { dispatch: (begin) => begin(), patience: 0.5 }],
    ["gets a 502", { dispatch: (begin) => setTimeout(begin, 50) && [502, {}] }],
  ])("looks up a dispatch that %s, and never sends it again", async (_, how) => {
    const { github, attempt } = await setUp(how);
    expect((await attempt()).result.repair.verified_repair).toBe(true);
    expect(github.dispatches()).toHaveLength(1);
  });

  it.each([
    ["never sent twice", { dispatch: () => [500, {}], patience: 0.5 }],
    ["has read and write access to Actions", { dispatch: () => [403, { message: "No" }] }],
    ["ended as failure", { work: () => ({ code: 2, files: {} }) }],
  ])("fails with the cause: %s", async (why, how) => {
    const { github, attempt } = await setUp(how);
    await expect(attempt()).rejects.toMatchObject({ code: "github_failed", message: expect.stringContaining(why) });
    expect(github.dispatches()).toHaveLength(1);
  });

  it("takes the earliest run with the nonce, however many came after it", async () => {
    const { github, attempt } = await setUp();
    await attempt();
    const { facts } = github.runs[0];
    for (let id = 2; id < 130; id++) github.runs.push({ facts: { ...facts, id, head_branch: "other" } });
    expect((await attempt({}, false)).result.repair.notes.at(-1)).toContain("/runs/1");
  });

  it("refuses, unsent, what is too large or would run here", async () => {
    const { github, job, attempt } = await setUp();
    const wide = [1, 2, 3].map((name) => ({ path: `${name}`, content: "é".repeat(12_000) }));
    await expect(attempt({ input: { ...job.input, changes: wide } })).rejects.toThrow("55000 bytes");
    await expect(attempt({ input: { ...job.input, repo_url: `${github.url}2` } })).rejects.toThrow("allow-list");
    for (const kind of [
      "verify",
      "repair",
      "verify_patch",
      "repair_project",
      "reproduce_python_project",
      "repair_github_project",
    ])
      await expect(attempt({ kind })).rejects.toMatchObject({ code: "not_allowed" });
    await expect(attempt({ kind: "inspect_github_project", input: { repo_url: "x" } })).rejects.toThrow(
      "not a git URL",
    );
    expect(github.calls).toEqual([]);
  });

  it("sends a job once over a shutdown, a death and an outage, and cancels its run with it", async () => {
    const { promise: held, resolve: finish } = Promise.withResolvers();
    const hiccups = [
      [503, {}],
      [403, {}, { "Retry-After": "0.01" }],
    ];
    const how = { hiccups, work: (inputs) => (github.runs.length > 1 ? never() : held.then(() => playBack()(inputs))) };
    const { github, job, perform } = await setUp(how);
    const store = new SqliteStore(join(folderWith(), "jobs"), { queue: "q", keepMs: 60_000 });
    const work = () => new Worker({ store, perform, concurrency: 1, timeoutMs: 60_000, tickMs: 10, onError: vi.fn() });
    const [quota, soon] = [
      { mostQueued: 9, mostPerMinute: 9 },
      { interval: 10, timeout: 30_000 },
    ];
    await store.add(job, quota);
    const first = work();
    await expect.poll(() => hiccups, soon).toEqual([]);
    await first.close();
    await store.claim(1);
    const last = work();
    finish();
    await expect
      .poll(() => store.get("a", job.id), soon)
      .toMatchObject({ result: { repair: { verified_repair: true } } });
    expect(github.writes()).toHaveLength(1);

    await store.add({ ...job, id: "job_2" }, quota);
    await expect.poll(() => github.runs, soon).toHaveLength(2);
    await store.cancel("a", "job_2");
    await expect.poll(() => store.get("a", "job_2"), soon).toMatchObject({ status: "cancelled" });
    expect(github.writes().at(-1).route).toBe("POST /actions/runs/2/cancel");
    await last.close();
    await store.close();
  });
});

describe("what travels", () => {
  const job = (input) => ({ kind: "prepare_github_repair", rules: "", input });

  it("comes back as it was sent, and anything else is refused by name", async () => {
    const returns = (input) => {
      const { encoded, sha256 } = encodePayload(job(input));
      expect(decodePayload(encoded)).toMatchObject({ sha256, request: { input } });
    };
    await fc.assert(fc.property(fc.string({ unit: "binary" }), returns), { seed: 8 });
    const noise = fc.oneof(
      fc.string(),
      fc.json().map((text) => gzipSync(text).toString("base64")),
    );
    const isRefused = (text) => void expect(() => decodePayload(text)).toThrow("The payload cannot be used");
    await fc.assert(fc.property(noise, isRefused), { seed: 8 });
  });

  it("has 55,000 bytes at most, encoded and expanded", () => {
    const room = 55_000 - JSON.stringify(encodePayload(job("")).request).length;
    expect(decodePayload(encodePayload(job("x".repeat(room))).encoded).request.input).toHaveLength(room);
    const dense = [...randomBytes(room)]
      .map((byte) => String.fromCharCode(35 + (byte % 93)))
      .join("")
      .replaceAll("\\", "!");
    for (const input of ["x".repeat(room + 1), dense]) expect(() => encodePayload(job(input))).toThrow("55000 bytes");
    for (const text of [gzipSync(Buffer.alloc(1e6)).toString("base64"), "A".repeat(55_001)])
      expect(() => decodePayload(text)).toThrow("55000 bytes");
  });

  it("is unpacked only as plain files, within a limit", async () => {
    const unpack = async (...entries) => await filesInZip(await zipOf(entries), ["a", "b"], 100);
    expect((await unpack(["a", "text"])).value).toEqual(new Map([["a", Buffer.from("text")]]));
    expect((await unpack(["a", "b", { mode: 0o120777 }])).problem).toContain("unexpected entry");
    expect((await unpack(["a", "x".repeat(60)], ["b", "x".repeat(60)])).problem).toContain("over 100 bytes");
    expect(await filesInZip(Buffer.from("no zip"), ["a"], 100)).toHaveProperty("problem");
  });

  it("is unpacked within that limit or refused, however it is damaged", async () => {
    const zip = await zipOf([
      ["a", "x".repeat(60)],
      ["b", "text", { compress: false }],
    ]);
    const check = async (bytes) => {
      const { value = new Map(), problem = "" } = await filesInZip(bytes, ["a", "b"], 100);
      expect([...value.keys()].join("") + problem).toMatch(/^\P{Cc}{0,200}$/u);
      expect(Buffer.concat([...value.values()]).length).toBeLessThanOrEqual(100);
    };
    await fc.assert(fc.property(damaged(zip), check), { seed: 8, numRuns: 300 });
  });

  it("is known again in the patch, whatever the file's name and line ends", async () => {
    const text = fc.string({ unit: fc.constantFrom("a", "é", "\n", "\r\n", "\ufeff", "diff --git ", "index 0..1") });
    const check = (path, before, typed) => {
      const base = {
        paths: new Set([path]),
        read: (one) => (one === path ? { mode: "file", content: Buffer.from(before) } : undefined),
      };
      const content = `${typed}new`;
      const patch = formatPatch(changesFromFiles([{ path, content }], base));
      expect([content, `${content}er`].map((sent) => writesOnly(patch, [{ path, content: sent }]))).toEqual([
        true,
        false,
      ]);
    };
    await fc.assert(fc.property(fc.constantFrom("a.py", "a b/é.py", 'q".py'), text, text, check), { seed: 8 });
  });
});
