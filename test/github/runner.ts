import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { parse } from "yaml";
import { serveOverHttp } from "../support/git-server.ts";
import { folderWith, git, repositoryWith, writeFiles } from "../support/project.ts";

export const action = parse(readFileSync("action.yml", "utf8"));
export const runnerToken = "ghs_the-token-of-the-workflow";

/** Runs the judging step of the real action.yml as a runner would, with a state folder of its own. */
export async function runAction({ server, name, event, inputs = {}, workspace = folderWith() }) {
  const temp = folderWith({ "event.json": JSON.stringify(event), output: "", summary: "" });
  const step = action.runs.steps.find(({ id }) => id === "judge");
  const filled = (value) =>
    value
      .replace(/\$\{\{ inputs\.([\w-]+) }}/, (_, input) => inputs[input] ?? action.inputs[input].default)
      .replace(/\$\{\{ github\.token }}/, runnerToken);
  const env = {
    ...Object.fromEntries(Object.entries(step.env).map(([variable, value]) => [variable, filled(value)])),
    ...{ PATH: `${dirname(process.execPath)}:${process.env.PATH}`, HOME: folderWith(), RUNNER_TEMP: temp },
    ...{ GITHUB_ACTION_PATH: resolve("."), GITHUB_WORKSPACE: workspace, GITHUB_SERVER_URL: server },
    ...{ GITHUB_EVENT_NAME: name, GITHUB_EVENT_PATH: join(temp, "event.json") },
    ...{ GITHUB_OUTPUT: join(temp, "output"), GITHUB_STEP_SUMMARY: join(temp, "summary") },
  };
  const child = spawn("bash", ["-eo", "pipefail", "-c", `exec 2>&1; ${step.run}`], { cwd: workspace, env });
  const [log, [code]] = await Promise.all([text(child.stdout), once(child, "close")]);
  const lines = readFileSync(env.GITHUB_OUTPUT, "utf8").split("\n").filter(Boolean);
  const outputs = Object.fromEntries(lines.map((line) => line.split(/=(.*)/, 2)));
  return { code, log, outputs, summary: readFileSync(env.GITHUB_STEP_SUMMARY, "utf8") };
}

function commit(repo, files) {
  writeFiles(repo, files);
  git(repo, "add", "-A");
  git(repo, "commit", "--allow-empty", "-qm", "work");
  return git(repo, "rev-parse", "HEAD");
}

/** A private repository, with a fork's pull request that only `refs/pull/1/head` reaches, and a base that moved on. */
export async function pullRequest(base, change, { since = {}, from = "stranger/calc", before = () => {} } = {}) {
  const repo = repositoryWith(base);
  git(repo, "checkout", "-q", "--detach");
  before(repo);
  const head = { sha: commit(repo, change), repo: { full_name: from } };
  git(repo, "update-ref", "refs/pull/1/head", head.sha);
  git(repo, "checkout", "-q", "main");
  const event = {
    pull_request: { number: 1, head, base: { sha: commit(repo, since), repo: { full_name: "owner/calc" } } },
  };
  const password = `Basic ${btoa(`x-access-token:${runnerToken}`)}`;
  const { host, requests } = await serveOverHttp(
    repo,
    ({ headers }, response) =>
      headers.authorization !== password && response.writeHead(401, { "WWW-Authenticate": 'Basic realm="git"' }).end(),
  );
  const run = (inputs, rest) => runAction({ server: `http://${host}`, name: "pull_request", event, inputs, ...rest });
  return { repo, head, requests, run };
}

/** The commands that a runner would find in a log, in both of its syntaxes. */
export function commandsIn(log) {
  const unescaped = (part) => part.replace(/%(0D|0A|3A|2C|25)/g, decodeURIComponent);
  return log.split(/\r\n|\r|\n/).flatMap((line) => {
    const [, command, list = "", message] = /^\s*::(\S+?)(?: (.*?))?::(.*)$/s.exec(line) ?? [];
    if (!command) return line.includes("##[") ? [{ command: line }] : [];
    const properties = list.split(",").map((pair) => pair.split(/=(.*)/s, 2).map(unescaped));
    return [{ command, ...Object.fromEntries(properties), message: unescaped(message) }];
  });
}
