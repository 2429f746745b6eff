import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createSocketServer } from "node:net";
import { basename, dirname } from "node:path";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";

async function listen(server) {
  const sockets = new Set();
  server.on("connection", (socket) => sockets.add(socket.on("error", () => {})));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return `127.0.0.1:${server.address().port}`;
}

/** Serves a repository with `git http-backend`. `intercept` answers in its place by returning a truthy value. */
export async function serveOverHttp(repository, intercept = () => false) {
  const requests = [];
  const server = createServer(async (request, response) => {
    requests.push(request);
    if (intercept(request, response)) return;
    const { pathname, search } = new URL(request.url, "http://localhost");
    const env = {
      PATH: process.env.PATH,
      GIT_PROJECT_ROOT: repository,
      GIT_HTTP_EXPORT_ALL: "1",
      PATH_INFO: pathname.replace(/^\/owner\/calc(\.git)?/, "/.git"),
      QUERY_STRING: search.slice(1),
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers["content-type"],
      HTTP_CONTENT_ENCODING: request.headers["content-encoding"],
      GIT_PROTOCOL: request.headers["git-protocol"],
    };
    const backend = spawn("git", ["http-backend"], { env, stdio: ["pipe", "pipe", "ignore"] });
    request.pipe(backend.stdin.on("error", () => {}));
    const answer = await buffer(backend.stdout);
    const end = answer.indexOf("\r\n\r\n");
    const headers = Object.fromEntries(`${answer.subarray(0, end)}`.split("\r\n").map((line) => line.split(": ")));
    response.writeHead(Number.parseInt(headers.Status ?? "200", 10), headers).end(answer.subarray(end + 4));
  });
  const host = await listen(server);
  return { host, url: `http://${host}/owner/calc`, requests };
}

/** Serves a repository with `git daemon`, and gives its URL. */
export async function serveOverGit(repository) {
  const server = createSocketServer({ pauseOnConnect: true }, (socket) => {
    const flags = ["--inetd", "--export-all", "--log-destination=none", `--base-path=${dirname(repository)}`];
    spawn("git", ["daemon", ...flags, repository, `${repository}/.git`], { stdio: [socket, socket, "ignore"] });
    socket.destroy();
  });
  return `git://${await listen(server)}/${basename(repository)}`;
}
