import { execFileSync } from "node:child_process";
import { readdirSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it, onTestFinished } from "vitest";
import { projectPython } from "../../src/environment/find-python.ts";
import { Links } from "../../src/http/links.ts";
import { loadTenants } from "../../src/http/tenants.ts";
import { jobOptions } from "../../src/jobs/options.ts";
import { openTarget } from "../../src/operations/open-target.ts";
import { Scratch } from "../../src/support/scratch.ts";
import { unpack } from "../../src/target/archive.ts";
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
    [`{"ann": {"token": ${tokens.ann}}}`, /it is not valid JSON in UTF-8\.$/],
  ])("refuses %s", (text, why) => expect(() => tenantsIn(text)).toThrow(why));
});

it("opens a link only as it was signed, in time, and under the same secret and token", () => {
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
  fc.assert(
    fc.property(
      altered.filter((text) => text !== token),
      (text) => void expect(() => links.open(text, 0)).toThrow("not one of this server's"),
    ),
    { seed: 8, numRuns: 500 },
  );
});

describe("an archive", () => {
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
