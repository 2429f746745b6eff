import { chmodSync, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, it } from "vitest";
import { inspect } from "../../src/index.ts";
import { entryPointsOf } from "../../src/operations/inspection/entry-points.ts";
import { stateFolder } from "../../src/support/places.ts";
import { Snapshot, withText } from "../../src/target/snapshot.ts";
import { cli } from "../support/cli.ts";
import { serveOverHttp } from "../support/git-server.ts";
import { folderWith, git, repositoryWith } from "../support/project.ts";

const codes = ({ risks }) => risks.map(({ code }) => code);
const nodeProject = {
  "package.json": JSON.stringify({
    ...{ name: "@acme/tool", bin: "cli.js", engines: { node: "<10" }, scripts: { test: "node --test" } },
    dependencies: { pg: "^8.0.0", inner: "git+https://me:hunter2@host.example/inner.git" },
  }),
  "test/a.test.js": 'require("node:test"); fetch("https://host.example");\n',
  "test/sealed.test.js": 'require("node:test");\n',
  ".env": "TOKEN=1\n",
};

it("says how a project would be tested, and what could go wrong", async () => {
  const repo = repositoryWith(nodeProject);
  const result = await inspect({ repo, sealed: "test/sealed.test.js", maxFiles: 1 });
  expect(inspect.output.parse(result)).toMatchObject({
    ...{ evidence_level: "P1", commit: git(repo, "rev-parse", "HEAD") },
    tests: { runner: "node:test", installs: false, files: { total: 1, items: ["test/a.test.js"] } },
    files: { total: 2, items: [{ path: "package.json", bytes: nodeProject["package.json"].length }] },
    entry_points: { items: [{ kind: "command", name: "tool", starts: "cli.js", file: "package.json" }] },
  });
  expect(codes(result).join(" ")).toBe(
    "not_installed language_version unlocked_dependencies outside_source needs_service needs_network needs_secret_file",
  );
  expect(JSON.stringify(result)).not.toMatch(/hunter2|sealed/);
});

it("reads five ecosystems, and runs none of them", async () => {
  const mark = join(folderWith(), "ran");
  const touch = `open(${JSON.stringify(mark)}, "w")\n`;
  const repo = folderWith({
    "pyproject.toml":
      '\ufeff[project]\r\nrequires-python = ">=3.9"\r\ndependencies = ["attrs>=23"]\r\nscripts = { a = "a.cli:main" }',
    "setup.py": `${touch}setup(entry_points={"console_scripts": ["b = b:run"]})\n`,
    "conftest.py": touch,
    "test_a.py": `${touch}def test_a(): pass\n`,
    ".venv/bin/python": `#!/bin/sh\ntouch ${mark}\n`,
    "a/__main__.py": "",
    "go/go.mod": "module m\n\ngo 1.21\n\nrequire host.example/x v1.2.0\n",
    "go/main.go": "package main\n\nfunc main() {}\n",
    "rs/Cargo.toml": '[package]\nname = "r"\nrust-version = "1.70"\n[dependencies]\nserde = "1"\n',
    "rs/src/main.rs": "fn main() {}\n",
    "jv/pom.xml":
      "<project><properties><java.version>17</java.version></properties><dependencies><dependency><groupId>g</groupId><artifactId>a</artifactId></dependency></dependencies></project>",
    "jv/src/main/java/App.java": "class App { public static void main(String[] a) {} }\n",
    "web/package.json":
      '{"engines": {"node": ">=18"}, "dependencies": {"ms": "2.1.3"}, "scripts": {"start": "node ."}}',
  });
  chmodSync(join(repo, ".venv/bin/python"), 0o755);
  const { languages, packages, entry_points } = await inspect({ repo });
  expect(languages.map(({ file, version }) => `${file} ${version}`).join()).toBe(
    "pyproject.toml >=3.9,go/go.mod 1.21,jv/pom.xml 17,rs/Cargo.toml 1.70,web/package.json >=18",
  );
  expect(packages.items.map(({ name }) => name)).toEqual(["attrs", "host.example/x", "g:a", "serde", "ms"]);
  expect(entry_points.items.map(({ starts, file }) => starts ?? file).join()).toBe(
    "a.cli:main,b:run,a/__main__.py,go/main.go,node .,rs/src/main.rs,jv/src/main/java/App.java",
  );
  expect(existsSync(mark)).toBe(false);
});

it("reports a broken policy and a lack of tests, and does not fail for them", async () => {
  const result = await inspect({ repo: folderWith({ ".repair-policy.json": "{", "package.json": "{" }) });
  expect([result.tests, result.commit, codes(result)]).toEqual([null, null, ["no_tests_found", "invalid_policy"]]);
});

it("takes a manifest of any shape", async () => {
  const keys = fc.constantFrom("name", "bin", "exports", "main", "scripts", ".", "start");
  const manifests = fc.object({ key: keys, maxDepth: 2 });
  const hasOnlyText = (manifest) => {
    const read = () => withText(undefined, JSON.stringify(manifest));
    const points = entryPointsOf(new Snapshot({ paths: new Set(["package.json"]), read }), ["package.json"]);
    return points.every(({ starts }) => typeof starts === "string");
  };
  await fc.assert(fc.property(manifests, hasOnlyText), { seed: 1 });
});

it("takes a URL, keeps nothing of it, and heeds a server's restriction", async () => {
  const source = repositoryWith(nodeProject);
  const { url } = await serveOverHttp(source);
  const { code, stdout } = await cli(["inspect", `${url}@main`]);
  expect([code, stdout.split("\n", 2)]).toEqual([
    0,
    [`Project: ${url}`, `Commit:  ${git(source, "rev-parse", "HEAD")}`],
  ]);
  await expect(inspect({ repo: url }, { remotes: { allowed: [] } })).rejects.toThrow("no public address");
  expect((await inspect({ repo: url }, { remotes: { allowed: [url] } })).tests.installs).toBe(true);
  expect(readdirSync(join(stateFolder(), "checkouts"))).toEqual([]);
});

it("keeps what one of several runners leaves unchecked", async () => {
  const files = { "package.json": '{"scripts": {"test": "ava"}}', "a.test.js": 'require("node:test");\n' };
  const result = await inspect({ repo: folderWith(files) });
  expect([result.tests.runner, ...codes(result)]).toEqual(["node:test and ava", "weak_evidence"]);
});
