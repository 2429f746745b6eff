import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { parse } from "yaml";
import { ZipFile } from "yazl";
import { sha256 } from "../../src/support/digest.ts";
import { serveOverHttp } from "../support/git-server.ts";
import { runAction } from "./runner.ts";
import { standIn } from "./stand-in.ts";

export const actionsToken = "github_pat_for-actions-alone";
export const pinned = "c0ffee".padEnd(40, "0");

const workflow = parse(readFileSync("examples/workflows/patchwarden-backend.yml", "utf8"));

export function zipOf(entries) {
  const zip = new ZipFile();
  for (const [name, content, options] of entries) zip.addBuffer(Buffer.from(content), name, options);
  zip.end();
  return buffer(zip.outputStream);
}

/** Runs the example workflow's step for real, and gives the files that it uploads. */
export async function runWorkflow(url, inputs, options = "") {
  const listed = workflow.jobs.job.steps.at(-1).with.options.replace("https://github.com/acme/*", url);
  const step = { name: "workflow_dispatch", event: { inputs }, inputs: { options: `${listed} ${options}` } };
  const { code, log, outputs } = await runAction({ server: new URL(url).origin, ...step });
  const names = outputs.upload ? readdirSync(outputs.upload) : [];
  const files = Object.fromEntries(names.map((name) => [name, readFileSync(join(outputs.upload, name))]));
  return { code, log, files, artifact: outputs.artifact };
}

/** GitHub's Actions API and nothing else, so the token is shown to need no other right. `how` can bend each part. */
export async function actionsStandIn(repository, how = {}) {
  const runs = [];
  const storage = await serveOverHttp(repository, (request, response) =>
    response.end(runs[request.url.slice(1) - 1].zip),
  );
  const start = ({ ref, inputs }) => {
    const id = runs.length + 1;
    const facts = {
      ...{
        id,
        html_url: `http://127.0.0.1/runs/${id}`,
        event: "workflow_dispatch",
        head_branch: ref,
        head_sha: pinned,
      },
      ...{ path: ".github/workflows/patchwarden-backend.yml", head_repository: { full_name: "owner/runner" } },
      display_title: workflow["run-name"].replace(/\$\{\{ inputs\.(\w+) }}/, (_, name) => inputs[name]),
      ...{ status: "in_progress", conclusion: null, ...how.run },
    };
    const run = { facts, inputs };
    runs.push(run);
    run.ended = (async () => {
      Object.assign(run, await (how.work ?? ((given) => runWorkflow(github.url, given, how.options)))(inputs));
      run.zip = await zipOf([...Object.entries(run.files), ...(how.extra ?? [])]);
      Object.assign(facts, { status: "completed", conclusion: run.code === 0 ? "success" : "failure" });
    })();
  };
  const github = await standIn(repository, "owner/runner", actionsToken, {
    "POST /actions/workflows/patchwarden-backend.yml/dispatches": ({ body }) => {
      if (Object.keys(body.inputs).some((name) => !workflow.on.workflow_dispatch.inputs[name])) return [422, {}];
      return (how.dispatch ?? ((begin) => begin() ?? [204]))(() => start(body));
    },
    "GET /actions/workflows/patchwarden-backend.yml/runs": ({ query: { page, per_page } }) => {
      const newestFirst = runs.map(({ facts }) => facts).reverse();
      return [200, { workflow_runs: newestFirst.slice((page - 1) * per_page, page * per_page) }];
    },
    "GET /actions/runs/(\\d+)": (_, id) => how.hiccups?.shift() ?? [200, runs[id - 1].facts],
    "POST /actions/runs/(\\d+)/cancel": () => [202, {}],
    "GET /actions/runs/(\\d+)/artifacts": ({ query }, id) => {
      const { zip, artifact: name, facts } = runs[id - 1];
      const upload = { id: facts.id, name, size_in_bytes: zip.length, expired: false, digest: `sha256:${sha256(zip)}` };
      const artifacts = [{ ...upload, workflow_run: { id: facts.id, head_sha: facts.head_sha }, ...how.upload }];
      return [200, { artifacts: artifacts.filter(() => name === query.name) }];
    },
    "GET /actions/artifacts/(\\d+)/zip": (_, id) => [302, {}, { Location: `http://${storage.host}/${id}` }],
  });
  const flags = {
    ...{ "--actions-repo": "owner/runner", "--actions-commit": pinned, "--actions-poll": "0.05" },
    ...{ "--github-api-url": github.api, "--allow-repo": github.url },
  };
  const dispatches = () => github.writes().filter(({ route }) => route.endsWith("/dispatches"));
  return { ...github, runs, start, storage, dispatches, flags: Object.entries(flags).flat() };
}
