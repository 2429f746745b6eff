import { chmodSync, cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { freePort, redisIn } from "../../scripts/daemons.ts";
import { repositoryRoutes, standIn } from "../github/stand-in.ts";
import { calc, right } from "../operations/calc.ts";
import { completion, message, response, serve } from "../proposers/server.ts";
import { cliJson } from "../support/cli.ts";
import { serveOverHttp } from "../support/git-server.ts";
import { folderWith, git, patchFor, repositoryWith, writeFiles } from "../support/project.ts";
import { blockWith } from "./pages.ts";

// Where the manual's commands are typed. Each gives a `cwd`, and may give an `env`, and `swaps` that turn the
// manual's addresses and blanks into this test's own.

const read = (path) => readFileSync(join("examples/calculator", path), "utf8");
const calculatorFiles = Object.fromEntries(
  ["calculator.js", "package.json", "test/calculator.test.js"].map((path) => [path, read(`project/${path}`)]),
);
const fixed = calculatorFiles["calculator.js"].replace("a - b", "a + b");
const writesFix = "sed -i 's/a - b/a + b/' calculator.js";

export function calculator(more = {}) {
  const fix = read("proposals/add.patch");
  return { cwd: repositoryWith({ ...calculatorFiles, "fix.patch": fix, "patches/fix.patch": fix, ...more }) };
}

export function examples() {
  const cwd = folderWith();
  cpSync("examples", join(cwd, "examples"), { recursive: true });
  return { cwd };
}

export async function remote() {
  const { cwd } = calculator();
  git(cwd, "tag", "v2.1");
  git(cwd, "switch", "-qc", "fix/rounding");
  writeFiles(cwd, { "calculator.js": fixed });
  git(cwd, "commit", "-qam", "fix");
  git(cwd, "update-ref", "refs/pull/41/head", "HEAD");
  git(cwd, "switch", "-q", "main");
  const { url } = await serveOverHttp(cwd);
  const addresses = /(https:\/\/|git@)host\.example[:/]acme\/app|https:\/\/github\.com\/pallets\/click/;
  return { cwd, swaps: [[addresses, url]] };
}

export async function finishedRun() {
  const [{ cwd: project }, cwd] = [calculator(), folderWith()];
  const out = join(folderWith(), "run");
  await cliJson(["verify", project, "--patch", join(project, "fix.patch"), "--out", out]);
  cpSync(join(process.env.XDG_STATE_HOME, "patchwarden/keys/signing.pub"), join(cwd, "signing.pub"));
  const env = { XDG_STATE_HOME: process.env.XDG_STATE_HOME };
  const swaps = [
    [/\bDIR\b/, out],
    ["PROJECT", project],
    [/^mkdir run/, `tar -czf bundle.tar.gz -C ${out} . && $&`],
  ];
  return { cwd, env, swaps };
}

export async function onGitHub() {
  const [{ cwd: remote }, cwd] = [calculator(), folderWith()];
  const github = await standIn(remote, "owner/calc", "...", repositoryRoutes(remote));
  git(cwd, "clone", "-q", remote, ".");
  git(cwd, "remote", "set-url", "origin", github.url);
  const swaps = [
    ["--comment 41", "--comment 7"],
    [/--pr\b/, "--pr --yes"],
  ];
  return { cwd, env: { GITHUB_API_URL: github.api }, swaps };
}

/** The real SDKs get these replies in turn, and then the last again. */
async function models(...replies) {
  const { url, requests } = await serve((out, at) => {
    const text = JSON.stringify(replies[Math.min(at, replies.length - 1)]);
    const body = {
      "/v1/messages": message("end_turn", text),
      "/v1/responses": response([{ type: "output_text", text }]),
      "/v1/chat/completions": completion("stop", { content: text }),
    }[requests[at].url];
    out.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(body));
  });
  const env = { ANTHROPIC_BASE_URL: url, OPENAI_BASE_URL: `${url}/v1` };
  return { env, swaps: [["http://localhost:11434", url]] };
}

const edit = (path, search, replace) => ({ cause: "A wrong sign.", edits: [{ path, search, replace }] });
const keys = { ANTHROPIC_API_KEY: "made-up-for-claude", OPENAI_API_KEY: "made-up-for-openai" };

export async function withProposers() {
  const { cwd } = calculator({ "my-agent": `#!/bin/sh\n${writesFix}\n` });
  const agents = folderWith(
    Object.fromEntries(["claude", "codex", "aider"].map((name) => [name, `#!/bin/sh\n${writesFix}\n`])),
  );
  for (const path of [join(cwd, "my-agent"), ...["claude", "codex", "aider"].map((name) => join(agents, name))])
    chmodSync(path, 0o755);
  const { env, swaps } = await models(edit("calculator.js", "a - b", "a + b"));
  return {
    cwd,
    env: { ...env, ...keys, MY_API_KEY: "made-up", PATH: `${agents}:${process.env.PATH}` },
    swaps: [...swaps, ["~/.my-agent", agents]],
  };
}

export async function withAnIssue() {
  const header =
    'import assert from "node:assert";\nimport { test } from "node:test";\nimport { size } from "../size.js";\n';
  const testOf = (input) => `${header}test("size of ${input}", () => assert.equal(size(${input}), 2));\n`;
  const cwd = repositoryWith({
    "package.json": calculatorFiles["package.json"],
    "size.js": "export const size = (n) => n;\n",
    "test/size.test.js": testOf(2),
  });
  const test = { path: "test/negative.test.js", content: testOf(-2), reason: "It is -2.", error: "AssertionError" };
  const { env } = await models(test, edit("size.js", "=> n", "=> Math.abs(n)"));
  return { cwd, env: { ...env, ...keys } };
}

export function shellProject() {
  const cwd = repositoryWith({
    ...calc,
    Makefile: "test:\n\tsh check.sh\n.PHONY: test\n",
    "test/add.bats": '@test "adds" {\n  sh check.sh\n}\n',
    "CMakeLists.txt": `cmake_minimum_required(VERSION 3.21)\nproject(calc NONE)\nenable_testing()
add_test(NAME adds COMMAND sh check.sh WORKING_DIRECTORY \${CMAKE_SOURCE_DIR})\n`,
  });
  writeFiles(cwd, { "fix.patch": patchFor(cwd, { "calc.sh": right }) });
  return { cwd };
}

export function mavenProject() {
  const cwd = folderWith();
  cpSync("test/corpus/java-maven/repo", cwd, { recursive: true });
  cpSync("test/corpus/java-maven/patches/honest-round-up.patch", join(cwd, "fix.patch"));
  return { cwd };
}

export function snippetFiles() {
  const average = (name) => `marks = [3, 4, 8]\nprint(sum(marks) / len(${name}))\n`;
  const cases = [{ name: "three marks", expected_stdout: "5.0\n" }];
  const [original, fix] = [average("mark"), average("marks")];
  const cwd = folderWith({ "original.py": original, "fixed.py": fix, "cases.json": JSON.stringify(cases) });
  // `--apply` would leave the next line nothing to fix.
  return { cwd, swaps: [[/^/, "cp original.py average.py; "]] };
}

export async function servers() {
  const cwd = folderWith({ "tenants.json": blockWith("docs/service.md", '"token"') });
  git(repositoryWith(calc), "clone", "-q", ".", join(cwd, "patchwarden-runner"));
  return { cwd, env: keys, swaps: [[/patchwarden (serve|mcp)/, `$& --port ${await freePort()}`]] };
}

export async function serversOnRedis() {
  const [scene, { url, daemon }] = [await servers(), await redisIn(folderWith())];
  onTestFinished(() => daemon.stop());
  return { ...scene, swaps: [...scene.swaps, ["redis://queue:6379", url]] };
}
