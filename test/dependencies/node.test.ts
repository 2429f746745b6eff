import { hash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { stringify } from "yaml";
import { check } from "../../src/operations/check.ts";
import { verify } from "../../src/operations/verify.ts";
import { lacks } from "../support/parts.ts";
import { codesOf, folderWith, patchFor, readRunFile, writeFiles } from "../support/project.ts";
import { leaksIn, tarball, token, useRegistry } from "./registry.ts";

const manifest = (fields) => JSON.stringify({ name: "app", scripts: { test: "node --test" }, ...fields }, undefined, 2);
const testOf = (body) =>
  `const assert = require("node:assert");\nrequire("node:test")("works", () => {\n${body}\n});\n`;
const noteReach = `require("fs").writeFileSync("index.json", JSON.stringify({
  env: JSON.stringify(process.env), links: Object.keys(require("os").networkInterfaces()) }))`;

describe.skipIf(lacks("sandbox", "installers"))("installing for Node", () => {
  const oldRates = tarball("rates", "1.0.0", { "index.js": "exports.vat = 19;" });
  const registry = useRegistry(() => [
    oldRates,
    tarball("rates", "2.0.0", { "index.js": "exports.vat = 20;" }),
    tarball("nosy", "1.0.0", {}, { dependencies: { settings: `file:${join(registry.home, "settings")}` } }),
    tarball("built", "1.0.0", { "install.js": noteReach }, { scripts: { postinstall: "node install.js" } }),
  ]);

  it("runs install scripts offline with no token, and tests a workspace's build of the candidate", async () => {
    const repo = folderWith({
      "package.json": manifest({
        workspaces: ["packages/*"],
        dependencies: { sum: "*" },
        devDependencies: { built: "1", linter: "github:some/linter", rates: "9" },
      }),
      ".npmrc": `package-lock=false\nregistry=${registry.url}/elsewhere/\${REGISTRY_KEY}/\n`,
      "packages/sum/package.json": JSON.stringify({
        name: "sum",
        version: "1.0.0",
        main: "dist/index.js",
        scripts: { build: "mkdir dist && cp sum.js dist/index.js" },
      }),
      "packages/sum/sum.js": "module.exports = (a, b) => a - b;\n",
      "test/app.test.js": testOf(`const { env, links } = require("built");
assert.deepEqual([env.includes("${token.slice(0, 9)}"), links], [false, ["lo"]]);
require("fs").mkdirSync("node_modules/.cache", { recursive: true });
assert.equal(require("sum")(2, 3), 5);`),
    });
    const patch = patchFor(repo, { "packages/sum/sum.js": "module.exports = (a, b) => a + b;\n" });
    const result = await verify({ repo, install: true, patch });
    expect(result.reasons).toMatchObject([{ code: "failure_fixed" }]);
    expect(result.notes).toContain("Left out, since only your own registry is used: linter.");
    expect(result.notes).toContain("Left out, since your registry lacks what is asked for: rates.");
    expect(registry.requests.join()).not.toContain("elsewhere");
    expect(leaksIn(join(registry.home, "cache"), result.out)).toBe("");
    expect(existsSync(join(repo, "node_modules"))).toBe(false);

    registry.requests.length = 0;
    expect(readRunFile(await check({ repo, install: true }), "evidence.json").dependencies).toMatchObject([
      { reused: true, packages: ["built@1.0.0"] },
    ]);
    expect(registry.requests).toEqual([]);
  });

  it("verifies a change of version, and brings the lockfile along without the user's mirror", async () => {
    const packages = {
      "": { name: "app", dependencies: { rates: "^1.0.0" } },
      "node_modules/rates": { version: "1.0.0" },
    };
    const repo = folderWith({
      "package.json": manifest({ dependencies: { rates: "^1.0.0" } }),
      "package-lock.json": JSON.stringify({ name: "app", lockfileVersion: 3, packages }, undefined, 2),
      "test/app.test.js": testOf('assert.equal(require("rates").vat, 20);'),
    });
    const patch = patchFor(repo, { "package.json": manifest({ dependencies: { rates: "^2.0.0" } }) });
    const result = await verify({ repo, install: true, patch });
    expect(codesOf(result)).toEqual(["failure_fixed"]);
    const followed = readFileSync(join(result.out, "lockfile.patch"), "utf8");
    expect(followed).toContain('+      "version": "2.0.0"');
    expect(followed).not.toContain(registry.url);
  });

  it.each([
    ["pnpm", { ".pnpmfile.cjs": "throw new Error('ran')" }],
    [
      "yarn",
      { ".yarnrc": "yarn-path ./own.js\n", "own.js": "throw new Error('ran')", "yarn.lock": "# yarn lockfile v1\n" },
    ],
  ])("installs with %s, and runs no program that the project names", async (name, files) => {
    const repo = folderWith({
      ...files,
      "package.json": manifest({ packageManager: `${name}@1.0.0`, dependencies: { rates: "^1.0.0" } }),
      "test/app.test.js": testOf('assert.equal(require("rates").vat, 19);'),
    });
    const result = await check({ repo, install: true });
    expect(result.reasons).toMatchObject([{ code: "tests_pass" }]);
    expect(readRunFile(result, "evidence.json").dependencies[0].tool).toContain(name);
    expect(leaksIn(join(registry.home, "cache"), result.out)).toBe("");
  });

  it("moves a pnpm lockfile on, and keeps the part in which pnpm locks itself", async () => {
    const integrity = `sha512-${hash("sha512", oldRates.bytes, "base64")}`;
    const project = {
      lockfileVersion: "9.0",
      settings: { autoInstallPeers: true, excludeLinksFromLockfile: false },
      importers: { ".": { dependencies: { rates: { specifier: ">=1", version: "1.0.0" } } } },
      packages: { "rates@1.0.0": { resolution: { integrity } } },
      snapshots: { "rates@1.0.0": {} },
    };
    const repo = folderWith({
      "package.json": manifest({ dependencies: { rates: ">=1" } }),
      "pnpm-lock.yaml": `---\nlockfileVersion: '9.0'\n\n---\n${stringify(project)}`,
      "test/app.test.js": testOf('assert.equal(require("rates").vat, 20);'),
    });
    const patch = patchFor(repo, { "package.json": manifest({ dependencies: { rates: "2" } }) });
    const result = await verify({ repo, patch, install: true });
    const lockPatch = readFileSync(join(result.out, "lockfile.patch"), "utf8");
    expect([result.verdict, lockPatch]).toEqual(["verified", expect.stringMatching(/^\+ +rates@2\.0\.0/m)]);
    expect(lockPatch).not.toMatch(/^----$/m);
  });

  it("keeps nothing where a download copies the user's token", async () => {
    writeFiles(registry.home, {
      "settings/npmrc": `registry=${registry.url}/\n${registry.url.slice(5)}/:_authToken=${token}\nalways-auth=true\n`,
    });
    vi.stubEnv("npm_config_userconfig", join(registry.home, "settings/npmrc"));
    const repo = folderWith({
      "package.json": manifest({ packageManager: "yarn@1.0.0", dependencies: { nosy: "1" } }),
      "test/app.test.js": testOf(""),
    });
    const result = await check({ repo, install: true });
    vi.stubEnv("npm_config_userconfig", join(registry.home, "npmrc"));
    expect(result.reasons).toMatchObject([
      { code: "install_failed", message: expect.stringContaining("one of your registry credentials") },
    ]);
    expect(leaksIn(join(registry.home, "cache"), result.out)).toBe("");
  });

  it("says what to do where the registry refuses the user", async () => {
    vi.stubEnv("REGISTRY_KEY", "a-wrong-token");
    const repo = folderWith({
      "package.json": manifest({ dependencies: { rates: "2" } }),
      "test/app.test.js": testOf(""),
    });
    const { verdict, reasons } = await check({ repo, install: true });
    expect([verdict, reasons[0].code]).toEqual(["inconclusive", "install_failed"]);
    expect(reasons[0].message).toContain("credentials");
  });
});
