import { execFile } from "node:child_process";
import { once } from "node:events";
import { statSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, it } from "vitest";
import { calc, read, right } from "../operations/calc.ts";
import { cli, cliPath } from "../support/cli.ts";
import { lacks, parts } from "../support/parts.ts";
import { folderWith, patchFor } from "../support/project.ts";
import { modern, startHttp, token } from "./clients.ts";
import { patiently, sleeper } from "./projects.ts";

const public_test = "check.sh";

const pythonClient = `
import asyncio, json, sys
from mcp import ClientSession, StdioServerParameters
from mcp.client.sse import sse_client
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import create_mcp_http_client, streamable_http_client

async def main(url, headers, server, arguments):
    probe, verify = ("windows_environment_probe", {}), ("verify_patch", arguments)
    for transport, call in (
        (stdio_client(StdioServerParameters(**server)), probe),
        (streamable_http_client(url + "/mcp", http_client=create_mcp_http_client(headers)), probe),
        (sse_client(url + "/sse", headers=headers), verify),
    ):
        async with transport as streams, ClientSession(*streams[:2]) as session:
            await session.initialize()
            result = await session.call_tool(*call)
            print(*(result.structured_content.get(name) for name in ("executed", "verdict")))

asyncio.run(main(**json.loads(sys.argv[1])))
`;

describe.skipIf(lacks("sandbox"))("the HTTP transports", () => {
  it("serve the same tools, with progress and cancellation", async () => {
    const { files, isAsleep } = sleeper();
    const [repo, slow] = [folderWith(calc), folderWith(files)];
    const server = await startHttp(["--toolset", "all", "--root", repo, "--root", slow]);
    const patch = patchFor(repo, { "calc.sh": right }).toString();
    for (const { call, names } of [await server.streamable(modern), await server.streamable(), await server.sse()]) {
      expect(names).toHaveLength(15);
      const heard = [];
      const result = await call("verify_patch", { public_test, patch }, { onprogress: (step) => heard.push(step) });
      expect([result.verdict, result.folder, heard[0].progress]).toEqual(["verified", undefined, 1]);

      const cancel = new AbortController();
      const waiting = call("verify_patch", { repo: slow, public_test, patch }, { signal: cancel.signal }).catch(String);
      await expect.poll(isAsleep, patiently).toBe(true);
      cancel.abort();
      await waiting;
      await expect.poll(isAsleep, { ...patiently, timeout: 30_000 }).toBe(false);
    }
  });

  it("check the Host, the Origin and the token on every path", async () => {
    const { url, child, exited } = await startHttp(["--allow-host", "tools.example"], {});
    expect(url).toMatch(/^http:\/\/127\.0\.0\.1:/);
    const file = join(process.env.XDG_STATE_HOME, "patchwarden", "token");
    expect(statSync(file).mode & 0o777).toBe(0o600);
    const authorization = `Bearer ${read(file).trim()}`;
    const statusOf = async (method, path, headers, body) => {
      const sent = request(url + path, { method, headers, agent: false }).on("error", () => {});
      const [response] = await once(sent.end(body), "response");
      response.destroy();
      return response.statusCode;
    };
    for (const route of [
      ["POST", "/mcp"],
      ["GET", "/sse"],
      ["POST", "/messages/?sessionId=x"],
    ]) {
      for (const headers of [{}, { authorization: `Bearer ${token}` }, { authorization: "Bearer " }])
        expect(await statusOf(...route, headers)).toBe(401);
      for (const foreign of [{ host: "other.example" }, { origin: "https://tools.example" }, { origin: "null" }])
        expect(await statusOf(...route, { authorization, ...foreign })).toBe(403);
    }
    expect(await statusOf("GET", "/sse", { authorization, host: "tools.example" })).toBe(200);
    expect(await statusOf("POST", "/messages/?sessionId=x", { authorization })).toBe(404);
    const json = { authorization, "content-type": "application/json", accept: "application/json, text/event-stream" };
    expect(await statusOf("POST", "/mcp", json, "{")).toBe(400);
    expect(await statusOf("POST", "/mcp", { ...json, "content-length": 5e6 }, "{")).toBe(413);
    expect(await statusOf("HEAD", "/sse", { authorization })).toBe(404);
    const stream = (await fetch(`${url}/sse`, { headers: { authorization } })).body.getReader();
    const [, endpoint] = /^event: endpoint\ndata: (.*)/.exec(Buffer.from((await stream.read()).value));
    for (const body of ["{", "{}"]) expect(await statusOf("POST", endpoint, json, body)).toBe(400);
    expect(await statusOf("POST", endpoint, { ...json, "content-length": 5e6 }, "{")).toBe(413);
    await stream.cancel();
    await expect.poll(() => statusOf("POST", endpoint, json, "{}"), patiently).toBe(404);
    child.kill();
    expect(await exited).toEqual([0, null]);
  });

  it.each([
    [["--sandbox", "none"], {}, "nothing without a sandbox"],
    [[], { PATCHWARDEN_TOKEN: "short" }, "16 or more"],
  ])("refuse to start with %j %j", async (flags, env, why) => {
    const { code, stderr } = await cli(["mcp", "--http", "--port", "0", ...flags], { env });
    expect([code, stderr]).toEqual([2, expect.stringContaining(why)]);
  });

  it.skipIf(lacks("pythonMcp"))("work with the Python SDK's client, as stdio does", async () => {
    const repo = folderWith(calc);
    const { url } = await startHttp(["--toolset", "local", "--root", repo]);
    const { XDG_STATE_HOME } = process.env;
    const given = {
      ...{ url, headers: { Authorization: `Bearer ${token}` } },
      server: { command: process.execPath, args: [cliPath, "mcp"], cwd: repo, env: { XDG_STATE_HOME } },
      arguments: { public_test, patch: patchFor(repo, { "calc.sh": right }).toString() },
    };
    const { stdout } = await promisify(execFile)(parts.pythonMcp, ["-c", pythonClient, JSON.stringify(given)]);
    expect(stdout).toBe("False None\nFalse None\nNone verified\n");
  });
});
