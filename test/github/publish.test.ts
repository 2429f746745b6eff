import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { z } from "zod";
import { fenced } from "../../src/evidence/markdown.ts";
import { GitHub } from "../../src/github/client.ts";
import { filesToCommit } from "../../src/github/publish/changes.ts";
import { repositoryOf } from "../../src/github/publish/destination.ts";
import { publishOptions } from "../../src/github/publish/options.ts";
import { openPublisher } from "../../src/github/publish/publisher.ts";
import { openPullRequest } from "../../src/github/publish/pull-request.ts";
import { publicReport } from "../../src/github/report.ts";
import { repair } from "../../src/index.ts";
import { committedFiles } from "../../src/target/checkout.ts";
import { Git } from "../../src/target/git.ts";
import { calc, proposal, proposalsOf, publicTest, right } from "../operations/calc.ts";
import { cli, cliJson, cliPath } from "../support/cli.ts";
import { lacks } from "../support/parts.ts";
import { folderWith, git, patchFor, repositoryWith, writeFiles } from "../support/project.ts";
import { repositoryRoutes, standIn } from "./stand-in.ts";

const token = "ghp_the-token-of-the-user";
process.env.GH_TOKEN = token;

async function setUp(files = calc) {
  const remote = repositoryWith(files);
  const github = await standIn(remote, "owner/calc", token, repositoryRoutes(remote));
  const clone = folderWith();
  git(clone, "clone", "-q", remote, ".");
  git(clone, "remote", "set-url", "origin", `${github.url}.git`);
  const args = (fix, repo = clone) => [
    ...["repair", repo, "--public-test", publicTest, "--max-attempts", "1", "--proposals", proposalsOf(proposal(fix))],
    ...["--github-api-url", github.api],
  ];
  const open = (wish, run) =>
    openPublisher(
      publishOptions.parse({ githubApiUrl: github.api, ...wish }),
      repair.input.parse({ repo: clone, ...run }),
      {},
    );
  const branches = () => git(remote, "branch", "--format=%(refname:short)", "--list", "patchwarden/*");
  return { remote, clone, github, args, open, branches };
}

const stateOf = (clone) => [
  readFileSync(join(clone, ".git/index")),
  git(clone, "for-each-ref"),
  git(clone, "count-objects"),
  git(clone, "--no-optional-locks", "status", "--porcelain", "--ignored"),
];

describe.skipIf(lacks("sandbox"))("repair --pr and --comment", () => {
  it("post a fix with no sealed test or local path, leave the clone alone, and keep the result if GitHub refuses", async () => {
    const noisy = { "check.sh": `pwd; env\n${calc["check.sh"]}`, "old.txt": "old\n" };
    const inApp = Object.entries({ ...calc, ...noisy }).map(([path, text]) => [`app/${path}`, text]);
    const { remote, clone, github, args, branches } = await setUp(Object.fromEntries(inApp));
    const sealed = join(folderWith({ "hush-hush.sh": '. ./calc.sh\n[ "$(add 4 4)" = 8 ]\n' }), "hush-hush.sh");
    const [before, main] = [stateOf(clone), git(remote, "rev-parse", "main")];
    github.routes["POST /issues/7/comments"] = () => [403, { message: "Resource not accessible" }];
    const fix = { "calc.sh": right, "old.txt": null, "new é.txt": "new\n" };
    const result = await cliJson([
      ...args(fix, join(clone, "app")),
      "--sealed",
      sealed,
      "--pr",
      "--comment",
      "7",
      "--yes",
    ]);
    expect(result).toMatchObject({ code: 2, verdict: "verified" });
    expect(result.github).toEqual({
      pull_request: "http://127.0.0.1/pull/1",
      error: { code: "github_failed", message: expect.stringContaining("GH_TOKEN has write access") },
    });
    expect(stateOf(clone)).toEqual(before);
    expect([git(remote, "rev-parse", "main"), git(remote, "rev-parse", `${branches()}^`)]).toEqual([main, main]);
    git(clone, "apply", "--index", join(result.out, "repair.patch"));
    expect(git(remote, "rev-parse", `${branches()}^{tree}`)).toBe(git(clone, "write-tree"));

    const [pull, comment] = github.writes().slice(-2);
    expect(pull.body).toMatchObject({ base: "main", head: branches(), title: "Change 3 files to fix 1 failing test" });
    expect(pull.body.body).toContain(`+${right}`);
    expect(comment.body.body).toBe(`Proposed in http://127.0.0.1/pull/1\n\n${pull.body.body}`);
    expect(JSON.stringify(github.calls)).not.toMatch(new RegExp(`hush|${tmpdir()}|merge`));
    expect(JSON.stringify(result) + readFileSync(join(result.out, "evidence.json"))).not.toContain(token);
  });

  it("do not start with nobody to ask", async () => {
    const { github, args } = await setUp();
    const unasked = await cli([...args(right), "--pr"], { input: "y\n" });
    expect(unasked).toMatchObject({ code: 2, stderr: expect.stringContaining("Pass --yes") });
    expect(github.calls).toEqual([]);
  });

  it.each([
    ["", 0, "Nothing was posted"],
    ["y", 1, "Comment: http://127.0.0.1/issues/7#comment"],
  ])("ask on a terminal, where the answer is %j", async (answer, posts, said) => {
    const { github, args } = await setUp();
    const onTerminal = ["-c", "import pty, sys; pty.spawn(sys.argv[1:])", process.execPath, cliPath];
    const child = spawn("python3", [...onTerminal, ...args(right), "--comment", "7"]);
    let screen = "";
    child.stdout.on("data", (chunk) => {
      screen += chunk;
      if (`${chunk}`.includes("[y/N]")) child.stdin.write(`${answer}\r`);
    });
    await once(child, "close");
    expect(screen).toMatch(/# patchwarden repair: verified.*In owner\/calc, comment on issue 7, with this report\?/s);
    expect(screen).toContain(said);
    expect(github.writes()).toHaveLength(posts);
  });
});

it("commits a CRLF checkout's fix in the commit's own form, once, and never moves a branch", async () => {
  const { remote, clone, github, branches } = await setUp({ "a.txt": "one\ntwo\n", ".gitattributes": "* eol=crlf\n" });
  const run = folderWith({ "repair.patch": patchFor(clone, { "a.txt": "one\r\nthree\r\n" }) });
  const base = { commit: git(clone, "rev-parse", "HEAD"), branch: "main" };
  const files = filesToCommit(run, committedFiles(new Git(clone), base.commit));
  const repository = "owner/calc";
  const client = new GitHub({ apiUrl: github.api, repository, token: { value: token }, timeoutMs: 30_000 });
  const post = () => openPullRequest(client, repository, { base, files, branch: "patchwarden/a", title: "Fix" });
  expect(await post()).toBe(await post());
  expect(git(remote, "diff", "--numstat", "main", branches())).toBe("1\t1\ta.txt");
  expect(github.writes().filter(({ route }) => route === "POST /pulls")).toHaveLength(1);
  git(remote, "branch", "-f", branches(), "main");
  await expect(post()).rejects.toThrow("is there already, with other work");
  expect(git(remote, "rev-parse", branches())).toBe(base.commit);
});

it("offers nothing but a verified fix, here for a URL's branch", async () => {
  const { remote, github, open } = await setUp();
  git(remote, "branch", "next");
  const publisher = await open({ pr: true, comment: 7 }, { repo: `${github.url}@next` });
  for (const verdict of ["rejected", "needs_review", "unproven", "inconclusive"])
    expect(await publisher.offer({ verdict })).toBeUndefined();
  publisher.close();
  const compared = `GET /compare/next...${git(remote, "rev-parse", "next")}`;
  expect(github.calls.map(({ route }) => route)).toEqual(["GET", compared, "GET /issues/7"]);
});

it("refuses before the repair what could not be posted after it", async () => {
  const { clone, github, open } = await setUp();
  await expect(open({ comment: 8 })).rejects.toThrow("404: Not Found");
  await expect(open({ pr: true, prBase: "release/2" })).rejects.toThrow("no branch release/2");
  await expect(open({ pr: true }, { passEnv: ["GH_TOKEN"] })).rejects.toThrow(
    "would put the GitHub token in a sandbox",
  );
  writeFiles(clone, { "draft.txt": "private" });
  await expect(open({ pr: true })).rejects.toThrow("uncommitted work: draft.txt");
  git(clone, "commit", "--allow-empty", "-qm", "not pushed");
  await expect(open({ pr: true }, { base: "HEAD" })).rejects.toThrow("no branch main that holds");
  (await open({ pr: true }, { base: "origin/main" })).close();
  process.env.GH_TOKEN = "ghp_one-that-has-expired";
  const refused = open({ comment: 7 }).finally(() => Object.assign(process.env, { GH_TOKEN: token }));
  await expect(refused).rejects.toThrow("Bad credentials: Bearer [GH_TOKEN]");
  expect(github.writes()).toEqual([]);
});

it("makes one bounded line of whatever a server answers, and waits a sane time where it is asked to", async () => {
  const { github } = await setUp();
  const client = new GitHub({
    apiUrl: github.api,
    repository: "owner/calc",
    token: { value: token },
    timeoutMs: 30_000,
  });
  const pause = fc.oneof(fc.constantFrom("1e99", "-1", "0", "", "Sat, 01 Jan 2000 00:00:00 GMT"), fc.nat().map(String));
  const message = fc.string({ unit: fc.constantFrom("a".repeat(200), "\n", "\x1b", token) });
  const body = fc.oneof(fc.jsonValue(), fc.record({ message, errors: fc.jsonValue() }));
  const check = async (status, said, wait) => {
    github.routes["GET /x"] = () => [status, said, wait === null ? {} : { "Retry-After": wait }];
    const error = await client.ask("GET /x", {}, z.never()).catch((thrown) => thrown);
    expect(error).toMatchObject({ code: "github_failed", message: expect.stringMatching(/^\P{Cc}{1,600}$/u) });
    expect(error.message).not.toContain(token);
    expect(error.retryAfterMs ?? 1).toSatisfy((ms) => ms > 0 && ms <= 3_600_000);
  };
  const statuses = fc.constantFrom(200, 403, 422, 429, 502);
  await fc.assert(fc.property(statuses, body, fc.option(pause), check), { seed: 8, numRuns: 60 });
});

it("takes the repository from a remote only on the API's own host, and sends a token only over TLS", () => {
  const named = (url, api = "https://api.hub.invalid") => repositoryOf({ origin: { url } }, api);
  for (const url of ["git@hub.invalid:a/b.git", "https://u:p@hub.invalid/a/b/", "ssh://git@ssh.hub.invalid:443/a/b"])
    expect(named(url)).toBe("a/b");
  expect(named("https://hub.invalid/a/b", "https://hub.invalid/api/v3")).toBe("a/b");
  for (const url of ["https://other.invalid/a/b", "https://hub.invalid/a/b/c", "/srv/a/b", ""])
    expect(() => named(url)).toThrow("--github-repo");
  for (const wish of [{ githubApiUrl: "http://hub.invalid" }, { githubRepo: "a/.." }, { pr: false, yes: true }])
    expect(publishOptions.safeParse({ pr: true, ...wish }).success).toBe(false);
});

it("fits a report to a limit by dropping the patch, then whole lines, and never alters the patch", () => {
  const diff = `+${tmpdir()}/kept\n`.repeat(50);
  const out = folderWith({
    "report.md": `In ${tmpdir()}/x (/usr/lib/a\\_b.py) /api/users\n\n${fenced(diff, "diff").markdown}\n\n${"- é `@all`\n".repeat(30)}`,
  });
  const within = (bytes) => publicReport({ out, diff, root: null }, {}, bytes);
  expect(within(9000)).toContain("In `$TMP/x` (`$LOCAL/a_b.py`) /api/users\n");
  expect(within(9000)).toContain(diff);
  expect(within(500)).toMatch(/too long to show here.\n\n(- é `@all`\n){30}$/);
  for (let bytes = 200; bytes < 215; bytes++) {
    expect(within(bytes)).toMatch(/^\*\*The report is cut short.*`@all`\n$/s);
    expect(Buffer.byteLength(within(bytes))).toBeLessThanOrEqual(bytes);
  }
});
