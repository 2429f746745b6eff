import { chmodSync, mkdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterEach, describe, expect, it, vi } from "vitest";
import { environmentOf } from "../../src/environment/environment.ts";
import { fileOf } from "../sandbox/jobs.ts";
import { lacks } from "../support/parts.ts";
import { folderWith, repositoryWith, writeFiles } from "../support/project.ts";
import { targetAt, workshopFor } from "../target/helpers.ts";

afterEach(() => vi.unstubAllEnvs());

function link(target, path) {
  mkdirSync(dirname(path), { recursive: true });
  symlinkSync(target, path);
}

async function outputOf(script, folder, layer = []) {
  const target = targetAt(folder);
  const workshop = await workshopFor(target);
  const task = { command: ["/bin/sh", "-c", script], toolchains: [workshop.node()], timeoutMs: 60_000 };
  return (await workshop.run(target.workingTree.with(layer), task)).log.trim();
}

it("passes on the caller's language and time zone, and no other variable", () => {
  vi.stubEnv("TZ", "Asia/Tokyo");
  vi.stubEnv("NODE_OPTIONS", "--inspect");
  const { env } = environmentOf([]);
  expect(Object.keys(env).filter((name) => !/^(LANG|LC_)/.test(name))).toEqual(["HOME", "PATH", "TZ"]);
  expect(env).toMatchObject({ HOME: "/tmp/home", TZ: "Asia/Tokyo" });
});

describe.skipIf(lacks("sandbox"))("a Node environment in the sandbox", () => {
  it("has this Node, and the node_modules in and above the project with their programs", async () => {
    const parent = folderWith({
      notes: "",
      "node_modules/above/index.js": "module.exports = 'above'",
      "app/node_modules/own/index.js": "module.exports = 'own'",
      "app/node_modules/.bin/tool": `#!/usr/bin/env node\nconsole.log(process.version, require("own"), require("above"))`,
    });
    chmodSync(join(parent, "app/node_modules/.bin/tool"), 0o755);
    expect(await outputOf("tool; ls ..", join(parent, "app"))).toBe(`${process.version} own above\napp\nnode_modules`);
  });

  it("resolves a workspace inside the patched copy", async () => {
    const repo = repositoryWith({ "packages/a/index.js": "require('@x/b')", "packages/b/index.js": "" });
    link("../../packages/b", join(repo, "node_modules/@x/b"));
    const layer = [{ path: "packages/b/index.js", after: fileOf("console.log('patched')") }];
    expect(await outputOf("node packages/a", repo, layer)).toBe("patched");
  });

  it("follows a node_modules that is a symlink", async () => {
    const [repo, shared] = [folderWith(), folderWith({ "node_modules/dep/index.js": "console.log('shared')" })];
    link(join(shared, "node_modules"), join(repo, "node_modules"));
    expect(await outputOf(`node -e 'require("dep")'`, repo)).toBe("shared");
  });

  it("shows a linked package less its secrets, and nothing else that a symlink names", async () => {
    const library = repositoryWith({ "package.json": "{}", "index.js": "console.log('linked')", ".env": "marker" });
    const other = folderWith({ "package.json": "{}", ".git/config": "marker" });
    const [repo, documents] = [folderWith(), folderWith({ notes: "marker" })];
    writeFiles(library, { ".git/note": "marker" });
    const links = { library, documents, history: join(other, ".git") };
    for (const [name, target] of Object.entries(links)) link(target, join(repo, "node_modules", name));
    expect(await outputOf(`node -e 'require("library")'; grep -Rs marker node_modules`, repo)).toBe("linked");
  });
});
