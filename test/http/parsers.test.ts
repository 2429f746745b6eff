import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { projectPython } from "../../src/environment/find-python.ts";
import { appOf } from "../../src/http/app.ts";
import { Links } from "../../src/http/links.ts";
import { listenOptions } from "../../src/http/listener.ts";
import { loadTenants } from "../../src/http/tenants.ts";
import { Desk } from "../../src/jobs/desk.ts";
import { log } from "../../src/jobs/log.ts";
import { jobOptions } from "../../src/jobs/options.ts";
import { SqliteStore } from "../../src/jobs/sqlite/store.ts";
import { openTarget } from "../../src/operations/open-target.ts";
import { grantOf } from "../../src/operations/services/grant.ts";
import { Scratch } from "../../src/support/scratch.ts";
import { unpack } from "../../src/target/archive.ts";
import { damaged } from "../support/damage.ts";
import { folderWith } from "../support/project.ts";
import { archiveOf, tokens } from "./service.ts";

const tenantsIn = (text) => loadTenants({ ...jobOptions.parse({}), tenants: join(folderWith({ t: text }), "t") });
const listing = (token) => JSON.stringify({ ann: { token } }, undefined, 2);

describe("tenants", () => {
  it("are read as editors save them", () => {
    const tenants = tenantsIn(`\ufeff${listing(tokens.ann).replaceAll("\n", "\r\n")}`);
    expect([tokens.ann, tokens.bob].map((token) => tenants.bearing(`Bearer ${token}`)?.name)).toEqual([
      "ann",
      undefined,
    ]);
  });

  it.each([
    ["{}", /names nobody/],
    [listing("short"), /ann.token: give 16 or more/],
    [JSON.stringify({ a: { token: tokens.ann }, b: { token: tokens.ann } }), /two tenants have one token/],
    [`{"ann": {"token": ${tokens.ann}}}`, new RegExp(`^(?!.*${tokens.ann}).*line 1 is not valid JSON`)],
  ])("refuses %s", (text, why) => expect(() => tenantsIn(text)).toThrow(why));
});

it("opens a link only as it was signed, in time, and under the same secret and token", async () => {
  const tenants = tenantsIn(listing(tokens.ann));
  const [links, link] = [new Links("secret", tenants), { tenant: tenants.named("ann"), runId: "run", expiresAt: 100 }];
  const token = links.sign(link);
  expect(links.open(token, 99)).toEqual(link);
  expect(() => links.open(token, 100)).toThrow("has expired");
  for (const other of [new Links("other", tenants), new Links("secret", tenantsIn(listing(tokens.bob)))])
    expect(() => other.open(token, 0)).toThrow("not one of this server's");
  const altered = fc
    .tuple(fc.nat(token.length), fc.nat(2), fc.string({ maxLength: 2 }))
    .map(([at, cut, text]) => token.slice(0, at) + text + token.slice(at + cut));
  await fc.assert(
    fc.property(
      altered.filter((text) => text !== token),
      (text) => void expect(() => links.open(text, 0)).toThrow("not one of this server's"),
    ),
    { seed: 8, numRuns: 500 },
  );
});

it("limits how often each link is read", () => {
  const tenants = tenantsIn(listing(tokens.ann));
  const links = new Links("secret", tenants);
  const [one, other] = ["a", "b"].map((runId) => links.sign({ tenant: tenants.named("ann"), runId, expiresAt: 1e6 }));
  for (let read = 0; read < 60; read++) links.open(one, 0);
  expect(() => links.open(one, 20_000)).toThrow(
    expect.objectContaining({ code: "rate_limited", retryAfterSeconds: 40 }),
  );
  expect([links.open(other, 20_000).runId, links.open(one, 60_000).runId]).toEqual(["b", "a"]);
});

it("answers any headers, address and text with no fault of its own, and lets only the token in", async () => {
  vi.spyOn(log, "info").mockReturnValue();
  const [tenants, grant] = [
    tenantsIn(listing(tokens.ann)),
    grantOf({ allowUploads: true }, true, { opensFolders: false }),
  ];
  const store = new SqliteStore(join(folderWith(), "jobs"), { queue: "q", keepMs: 60_000 });
  onTestFinished(() => store.close());
  const desk = new Desk({ store, grant, quotaOf: () => ({ mostQueued: 999, mostPerMinute: 999 }) });
  const app = appOf({ desk, store, grant, links: new Links("secret", tenants) }, tenants, listenOptions.parse({}));
  const { id } = await desk.cancel("ann", (await desk.submit("ann", "run_interview_demo", {})).id);

  const textOf = (...pieces) => fc.string({ unit: fc.constantFrom(...pieces), maxLength: 4 });
  const odd = textOf("Bearer ", tokens.ann, "localhost", "http://", ".", "@", ":", ",", "-", "9e9", "é", "\t", "%00");
  const mostly = (usual) => fc.oneof({ arbitrary: fc.constant(usual), weight: 4 }, odd);
  const headers = fc.record({
    ...{ Authorization: mostly(`Bearer ${tokens.ann}`), Host: mostly("localhost"), Origin: mostly("") },
    ...{ "Last-Event-ID": odd, "Idempotency-Key": odd },
  });
  const paths = [
    "/v1/repair",
    `/v1/jobs/${id}/events`,
    "/v1/jobs/*",
    "/v1/jobs?limit=*",
    "/v1/runs/*/patch?offset=*",
    "/r/*/view.json",
  ];
  const seen = new Set();
  const check = async (given, path, part, issue) => {
    const post = path === paths[0] && { method: "POST", body: JSON.stringify({ archive: "A", issue }) };
    const response = await app.request(path.replaceAll("*", part), { headers: given, ...post });
    const body = await response.text();
    seen.add(response.status);
    if (response.ok) expect(given.Authorization.trim()).toMatch(new RegExp(`^Bearer +${tokens.ann}$`));
    if (response.ok && post) expect(JSON.parse(body).job.title).not.toMatch(/\p{Cc}|\u202e/u);
  };
  const [part, issue] = [
    textOf("a", "%00", "%0A", "%", "%ED%A0%80", "..%2F", "-1", "'"),
    textOf("a", "\0", "\ud800", "\u202e", "\n"),
  ];
  await fc.assert(fc.property(headers, fc.constantFrom(...paths), part, issue, check), { seed: 8, numRuns: 300 });
  expect([...seen].sort()).toEqual([200, 202, 400, 401, 403, 404]);
});

describe("an archive", () => {
  it("is unpacked inside its folder or refused by name, however it is damaged", async () => {
    const [plain, above] = [gunzipSync(archiveOf(folderWith({ "p/a": "text" }), "p")).subarray(0, 2560), folderWith()];
    const archives = fc.oneof(
      damaged(gzipSync(plain)),
      damaged(plain).map((bytes) => gzipSync(bytes)),
    );
    const check = async (archive) => {
      const { code = "target_unusable" } = await unpack(archive, mkdtempSync(join(above, "into"))).catch((error) => ({
        code: `${error.code}`,
      }));
      expect(code).toBe("target_unusable");
    };
    await fc.assert(fc.property(archives, check), { seed: 8, numRuns: 100 });
    expect(readdirSync(above)).toHaveLength(100);
  });

  it("loses its top folder, and all that could point at the host", async () => {
    const files = { "p/é a.py": "1", "p/run.sh": "", "p/.git/config": "" };
    const source = folderWith(files);
    symlinkSync("/", join(source, "p/out"));
    execFileSync("chmod", ["4777", join(source, "p/run.sh")]);
    const { folder, leftOut } = await unpack(archiveOf(source, "p"), folderWith());
    expect(readdirSync(folder, { recursive: true }).sort()).toEqual(["run.sh", "é a.py"]);
    expect(leftOut).toEqual(["p/out"]);
    expect(statSync(join(folder, "run.sh")).mode & 0o7777).toBe(0o755);
  });

  it("has no say in which Python is run", async () => {
    const { folder: repo } = await unpack(archiveOf(folderWith({ ".venv/bin/python": "", "a.py": "" })), folderWith());
    const scratch = new Scratch();
    onTestFinished(() => void scratch.remove());
    const usesOwn = async (isUpload) =>
      projectPython((await openTarget({ repo }, { isUpload }, scratch)).target).startsWith(repo);
    expect([await usesOwn(undefined), await usesOwn(true)]).toEqual([true, false]);
  });

  it("is refused if it is too large, cut short, no archive, or names a path outside", async () => {
    const source = folderWith({ "p/a": "x".repeat(2000), "p/b": "", outside: "" });
    const whole = archiveOf(source, "p");
    for (const most of [
      { bytes: 1999, entries: 9 },
      { bytes: 9999, entries: 2 },
    ])
      await expect(unpack(whole, folderWith(), most)).rejects.toMatchObject({ code: "input_too_large" });
    const above = folderWith({ "into/.keep": "" });
    for (const bad of [
      whole.subarray(0, 60),
      Buffer.from("PK\x03\x04 a zip"),
      Buffer.alloc(0),
      archiveOf(join(source, "p"), "-P", "../outside"),
    ])
      await expect(unpack(bad, join(above, "into"))).rejects.toMatchObject({ code: "target_unusable" });
    expect(readdirSync(above)).toEqual(["into"]);
  });
});
