import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { serveOverHttp } from "../support/git-server.ts";
import { folderWith, git } from "../support/project.ts";

/**
 * A GitHub on loopback: git serves `owner/calc`, and `routes` answer below `/api/v3/repos/NAME`, each with
 * `[status, body, headers]`, or with nothing to leave the request hanging. Any other route is a 404.
 */
export async function standIn(repository, name, token, routes) {
  const [prefix, calls] = [`/api/v3/repos/${name}`, []];
  const answer = async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, "http://127.0.0.1");
    const route = `${request.method} ${pathname.replace(prefix, "")}`.trim();
    const call = { route, query: Object.fromEntries(searchParams), body: JSON.parse((await text(request)) || "{}") };
    calls.push(call);
    const pattern = Object.keys(routes).find((one) => new RegExp(`^${one}$`).test(route));
    const parts = pattern && new RegExp(`^${pattern}$`).exec(route).slice(1).map(decodeURIComponent);
    const given = request.headers.authorization;
    const reply =
      given !== `Bearer ${token}`
        ? [401, { message: `Bad credentials: ${given}` }]
        : await (pattern ? routes[pattern](call, ...parts) : notFound);
    if (reply) response.writeHead(reply[0], { "Content-Type": "application/json", ...reply[2] });
    if (reply) response.end(JSON.stringify(reply[1]));
  };
  const server = await serveOverHttp(repository, (...both) => both[0].url.startsWith("/api/") && answer(...both));
  const writes = () => calls.filter(({ route }) => !route.startsWith("GET"));
  return { ...server, api: `http://${server.host}/api/v3`, routes, calls, writes };
}

const notFound = [404, { message: "Not Found" }];

/** The routes for git's objects, pull requests and issues, over a real repository. */
export function repositoryRoutes(folder) {
  const pulls = [];
  const run = (args, input, env) =>
    execFileSync("git", ["-C", folder, ...args], { input, env: { ...process.env, ...env }, encoding: "utf8" }).trim();
  const attempt = (otherwise, work) => {
    try {
      return work();
    } catch {
      return otherwise;
    }
  };
  const made = (sha) => [201, { sha }];
  return {
    GET: () => [200, { default_branch: "main" }],
    "GET /compare/(.+)\\.\\.\\.(.+)": (_, base, head) =>
      attempt(notFound, () => [200, { ahead_by: Number(git(folder, "rev-list", "--count", `${base}..${head}`)) }]),
    "GET /git/commits/(\\w+)": (_, sha) => {
      const [tree, ...parents] = git(folder, "show", "-s", "--format=%T %P", sha).split(" ");
      return [200, { tree: { sha: tree }, parents: parents.map((one) => ({ sha: one })) }];
    },
    "POST /git/blobs": ({ body }) =>
      made(run(["hash-object", "-w", "--stdin"], Buffer.from(body.content, body.encoding))),
    "POST /git/trees": ({ body }) => {
      const env = { GIT_INDEX_FILE: join(folderWith(), "index") };
      const lines = body.tree.map(({ path, mode, sha }) => `${sha ? mode : 0} ${sha ?? "0".repeat(40)}\t${path}\0`);
      run(["read-tree", body.base_tree], "", env);
      run(["update-index", "-z", "--index-info"], lines.join(""), env);
      return made(run(["write-tree"], "", env));
    },
    "POST /git/commits": ({ body }) =>
      made(git(folder, "commit-tree", body.tree, "-p", ...body.parents, "-m", body.message)),
    "POST /git/refs": ({ body }) =>
      attempt([422, { message: "Reference already exists" }], () => [
        201,
        git(folder, "update-ref", body.ref, body.sha, ""),
      ]),
    "GET /git/matching-refs/(.+)": (_, ref) => [
      200,
      [{ ref: `refs/${ref}`, object: { sha: git(folder, "rev-parse", ref) } }],
    ],
    "GET /pulls": ({ query }) => [200, pulls.filter(({ head }) => `owner:${head}` === query.head)],
    "POST /pulls": ({ body }) => {
      pulls.push({ ...body, html_url: `http://127.0.0.1/pull/${pulls.length + 1}` });
      return [201, pulls.at(-1)];
    },
    "GET /issues/7": () => [200, { html_url: "http://127.0.0.1/issues/7" }],
    "POST /issues/7/comments": () => [201, { html_url: "http://127.0.0.1/issues/7#comment" }],
  };
}
