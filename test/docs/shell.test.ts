import { execFile } from "node:child_process";
import { delimiter, join } from "node:path";
import { describe, expect, it } from "vitest";
import { Daemon } from "../../scripts/daemons.ts";
import { shellIn } from "../../scripts/first-run.ts";
import { lacks } from "../support/parts.ts";
import { folderWith } from "../support/project.ts";
import { blocksIn } from "./pages.ts";
import * as scenes from "./scenes.ts";

const verified = /^VERIFIED/m;

/** The first row whose words are in a block's page or text says where it is typed, what each line prints, and what it needs. */
const plays = [
  ["--issue", scenes.withAnIssue, verified],
  ["docs/models.md", scenes.withProposers, verified],
  ["docs/proposers.md", scenes.withProposers, verified],
  ["docs/search.md", scenes.calculator, verified],
  ["docs/dependencies.md", scenes.calculator, verified],
  ["docs/policy.md", scenes.examples, /^VERIFIED.*Level: P5/ms],
  ["docs/git-urls.md", scenes.remote, verified],
  ["docs/inspect.md", scenes.remote, /node:test/],
  ["receipt verify", scenes.finishedRun, /^$|^VALID/],
  ["receipt replay", scenes.finishedRun, /^SAME/],
  ["receipt html", scenes.finishedRun, /run\.html/],
  ["repair --pr", scenes.onGitHub, /^(Pull request|Comment): http/m],
  ["docs/runners-command.md", scenes.shellProject, verified, "testCommands"],
  ["docs/runners-maven.md", scenes.mavenProject, verified, "maven"],
  ["docs/snippets.md", scenes.snippetFiles, /^\+print\(sum\(marks\) \/ len\(marks\)\)/m],
  ["--redis", scenes.serversOnRedis, /Serving the page|worker ready/, "redis"],
  ["--actions-repo", scenes.servers, /Serving the page/],
  ["mcp --http", scenes.servers, /\/mcp/],
];

/** `commands.test.ts` plays the first three. The rest run these very tests, or need Docker Hub. */
const elsewhere = ["cd examples/calculator", "init --agent", "curl -H", "npm test", "docker "];
/** One would download from Maven Central, and the other starts Maven a dozen times. */
const leftOut = /--install +# with packages downloaded|"mvn -o/;
const isServer = /patchwarden (serve|worker|mcp)/;

const blocks = blocksIn("sh").filter(({ code }) => !elsewhere.some((words) => code.includes(words)));

function run(script, cwd, env) {
  return new Promise((resolve) =>
    execFile("sh", ["-ec", script], { cwd, env }, (_, stdout, stderr) => resolve(stdout + stderr)),
  );
}

async function startAndStop(script, cwd, env, ready) {
  const daemon = new Daemon(["sh", "-ec", `cd ${cwd}\n${script.replace(isServer, "exec $&")}`], ready, env);
  await (await daemon.start()).stop();
  return daemon.output;
}

describe.skipIf(lacks("sandbox"))("each shell example", () => {
  it.for(blocks)("$place does what it says", async ({ page, code }, { skip }) => {
    const play = plays.find(([words]) => page === words || code.includes(words));
    expect(play, "A new example needs a row in `plays`.").toBeDefined();
    const [, scene, prints, ...needs] = play;
    skip(lacks(...needs));

    const [home, { cwd, env: own = {}, swaps = [] }] = [folderWith(), await scene()];
    const env = { ...shellIn(home), ...own, PATH: [join(home, "bin"), own.PATH ?? process.env.PATH].join(delimiter) };
    const lines = code.replaceAll("\\\n", " ").split("\n");
    const exports = lines.filter((line) => line.startsWith("export "));
    for (const line of lines.filter((one) => !exports.includes(one) && !leftOut.test(one))) {
      const script = [...exports, swaps.reduce((text, swap) => text.replace(...swap), line)].join("\n");
      const printed = await (isServer.test(line) ? startAndStop : run)(script, cwd, env, prints);
      expect(printed, line).toMatch(prints);
    }
  });
});
