import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { Client, SSEClientTransport, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, onTestFinished } from "vitest";
import { cliPath } from "../support/cli.ts";

export const token = "a-token-for-these-tests-alone";
export const modern = { versionNegotiation: { mode: { pin: "2026-07-28" } } };

/** The SDK's client, with short ways to call a tool. Listing first makes it check each answer against its schema. */
async function connect(transport, options) {
  const client = new Client({ name: "test", version: "1" }, options);
  const faults = [];
  client.onerror = (error) => faults.push(error);
  await client.connect(transport);
  onTestFinished(() => client.close());
  const { tools } = await client.listTools();
  const raw = (name, args = {}, how = {}) => client.callTool({ name, arguments: args }, how);
  const call = async (...request) => {
    const { isError, content, structuredContent } = await raw(...request);
    if (isError) throw new Error(content[0].text);
    expect(JSON.parse(content[0].text)).toEqual(structuredContent);
    return structuredContent;
  };
  const finished = async ({ job_id }) => {
    const { job } = await call("get_repair_job", { job_id, wait_seconds: 20 });
    return job.terminal ? job : finished(job);
  };
  const artifact = async (run_id, name, max_bytes = 32_000, offset = 0) => {
    const { content, next_offset } = await call("get_repair_artifact", { run_id, artifact: name, offset, max_bytes });
    return next_offset === null ? content : content + (await artifact(run_id, name, max_bytes, next_offset));
  };
  return { client, transport, faults, tools, names: tools.map(({ name }) => name).sort(), call, finished, artifact };
}

export function overStdio(flags, { cwd, options } = {}) {
  const server = { command: process.execPath, args: [cliPath, "mcp", ...flags], env: process.env, cwd };
  return connect(new StdioClientTransport(server), options);
}

export async function startHttp(flags, env = { PATCHWARDEN_TOKEN: token }) {
  const args = [cliPath, "mcp", "--http", "--port", "0", ...flags];
  const child = spawn(process.execPath, args, { env: { ...process.env, ...env }, stdio: ["ignore", "ignore", "pipe"] });
  const exited = once(child, "exit");
  onTestFinished(() => child.kill() && exited);
  const [line] = await once(createInterface(child.stderr), "line");
  const url = /http:\/\/[^/]+/.exec(line)?.[0];
  if (!url) throw new Error(line);
  const requestInit = { headers: { Authorization: `Bearer ${token}` } };
  return {
    ...{ url, child, exited },
    streamable: (options) => connect(new StreamableHTTPClientTransport(new URL("/mcp", url), { requestInit }), options),
    sse: () => connect(new SSEClientTransport(new URL("/sse", url), { requestInit })),
  };
}
