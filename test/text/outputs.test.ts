import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { parseXml } from "../../src/support/xml.ts";
import { commandsIn, pullRequest } from "../github/runner.ts";
import { repositoryRoutes, standIn } from "../github/stand-in.ts";
import { policy, proposal, proposalsOf, read } from "../operations/calc.ts";
import { cli } from "../support/cli.ts";
import { lacks } from "../support/parts.ts";
import { folderWith, git, repositoryWith, writeFiles } from "../support/project.ts";
import { liveIn, nodesOf, textOf } from "./markdown.ts";
import { branch, controls, markup, projectWith, sourceFile, sourceOf, testFile, words } from "./project.ts";

// test/web/page.test.ts puts the same project through the server and both pages.

const [broken, right, wrong] = ["return a - b", "return a + b", "return a * b"];

/** The text has to be there, or there would be nothing to check. */
function expectInertOnTerminal(screen) {
  expect(screen).toContain(markup);
  expect(screen).not.toMatch(controls);
  expect(screen).not.toContain("##vso[");
  expect(commandsIn(screen)).toEqual([]);
}

function expectInertAsMarkdown(markdown) {
  const nodes = nodesOf(markdown);
  expect(markdown).not.toMatch(controls);
  expect(liveIn(markdown)).toEqual([]);
  expect(nodes.filter(({ type }) => type === "heading").map(textOf)).toEqual(ownHeadings(markdown));
  expect(nodes.some(({ type, value }) => type === "text" && value.includes(markup))).toBe(true);
}

const ownHeadings = (markdown) => markdown.match(/(?<=^# )patchwarden .*|(?<=^## )[A-Z].*/gm);

describe.skipIf(lacks("sandbox"))("a project's text stays text", () => {
  it("in the terminal, the run's files, the pull request and the comment", async () => {
    const duty = policy({ contracts: { sums: { requirement: words, tests: [testFile] } } });
    const repo = repositoryWith({ ...projectWith(broken), ...duty });
    git(repo, "branch", "-m", branch);
    const github = await standIn(repo, "owner/calc", "ghp_a-token", repositoryRoutes(repo));
    github.routes["POST /issues/7/comments"] = () => [422, { message: words }];
    const explained = { cause: words, reasons: { sums: `ghp_a-token ${words}` } };
    const proposals = proposalsOf(
      ...[wrong, right].map((body) => proposal({ [sourceFile]: sourceOf(body) }, explained)),
    );
    const out = join(folderWith(), "run\x1b[2J");
    const { stdout, stderr } = await cli(
      [
        ...["repair", repo, "--proposals", proposals, "--samples", "2", "--issue", words, "--out", out],
        ...["--pr", "--comment", "7", "--yes", "--github-repo", "owner/calc", "--github-api-url", github.api],
      ],
      { env: { FORCE_COLOR: "1", GH_TOKEN: "ghp_a-token" } },
    );
    // Our own colours get through, and they alone.
    const [screen, complaints] = [stdout, stderr].map((text) => text.replace(/\p{Cc}\[(1|2|22|3\d)m/gu, ""));
    expect(stdout).toContain("\x1b[32mVERIFIED:");
    expect(screen.match(/^\S*VERIFIED/gm)).toHaveLength(1);
    for (const text of [screen, complaints]) expectInertOnTerminal(text);

    expectInertAsMarkdown(read(out, "report.md"));
    const [pull, comment] = github.writes().slice(-2);
    expect(pull.body).toMatchObject({ base: branch, title: "Change 1 file to fix 1 failing test" });
    expectInertAsMarkdown(pull.body.body);
    expect(pull.body.body).not.toContain("a-token");
    expect(comment.body.body).toBe(`Proposed in http://127.0.0.1/pull/1\n\n${pull.body.body}`);

    const [, suite] = parseXml(read(out, "junit.xml")).children;
    expect(suite.children).toMatchObject([{ name: "testcase", children: [] }]);
    expect(suite.children[0].attributes.name).toContain(markup);
    expect(suite.children[0].attributes.name).not.toMatch(controls);

    writeFiles(out, { [`${markup}\x1b[2J\n::error::`]: "" });
    const others = await Promise.all([
      cli(["receipt", "verify", out]),
      cli(["receipt", "show", out, "--json"]),
      cli(["verify", `--${words}`, "--json"]),
    ]);
    for (const other of others) expectInertOnTerminal(other.stdout + other.stderr);
    expect(JSON.parse(others[1].stdout).replay.issue).toBe(words);
  });

  it("in the Action's log, annotations, outputs, summary and SARIF", async () => {
    const { run } = await pullRequest(projectWith(right), { [sourceFile]: sourceOf(wrong) });
    const { code, log, outputs, summary } = await run({ options: "--no-install" });
    expect({ code, ...outputs }).toMatchObject({ code: 1, verdict: "rejected" });
    expect(Object.keys(outputs)).toEqual(["verdict", "bundle", "upload", "artifact"]);
    const [file, message] = [testFile.replace("\u202e", "\\u202e"), expect.stringContaining(markup)];
    expect(commandsIn(log)).toEqual([{ command: "error", title: "patchwarden: regression", file, message }]);
    expect(log).not.toMatch(controls);
    expect(log.replace(/^::error .*/m, "")).not.toContain("img");
    expectInertAsMarkdown(summary);
    expect(summary).toContain("`$PROJECT`");

    const [{ message: finding }] = JSON.parse(read(outputs.bundle, "findings.sarif")).runs[0].results;
    expect(finding.text).toContain("\\[a\\](https:");
    expect(finding.text).not.toMatch(controls);
  });

  it("in what the stop hook says", async () => {
    const cwd = folderWith(projectWith(right));
    const fire = (event) => cli(["hook", event, "--agent", "cursor"], { input: JSON.stringify({ cwd }) });
    expect(JSON.parse((await fire("start")).stdout)).toEqual({ continue: true });
    writeFiles(cwd, { [sourceFile]: sourceOf(wrong) });
    const { stdout } = await fire("stop");
    const { followup_message: said } = JSON.parse(stdout);
    for (const text of [stdout, said]) expectInertOnTerminal(text);
    expect(nodesOf(said).filter((node) => textOf(node).includes("img"))).toMatchObject([{ type: "code" }]);
  });
});

it("writes to the standard streams only where text is made inert", () => {
  const writers = readdirSync("src", { recursive: true })
    .filter((path) => path.endsWith(".ts"))
    .filter((path) => /\b(stdout|stderr)\.write\(|\bconsole\.\w+\(/.test(read("src", path)));
  // The first prints the version, and nothing else.
  expect(writers.sort()).toEqual(["cli/main.ts", "cli/output.ts", "github/action/step.ts", "jobs/log.ts"]);
});
