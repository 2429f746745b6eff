import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import type * as Library from "../src/index.ts";
import { madeProject } from "./made.ts";
import { cli, expect, medianSeconds, ms, type Row, ratio, scratch } from "./measure.ts";
import { patchFileFor } from "./subject.ts";

/** A client of a server on stdio that has a state folder of its own. */
export async function connect(...flags: string[]): Promise<Client> {
  const client = new Client({ name: "bench", version: "1" });
  const [args, env] = [[resolve("dist/cli/main.js"), "mcp", ...flags], { XDG_STATE_HOME: scratch.folder() }];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env }));
  return client;
}

/** One honest fix through each door. Each door has its own state, and has judged the fix once before it is timed. */
export async function measureMcp(python: string, samples = 7): Promise<Row[]> {
  const library: typeof Library = await import(resolve("dist/index.js"));
  const subject = madeProject("pytest", python);
  const [repo, file, state] = [subject.project, patchFileFor(subject, subject.fixedSource), scratch.folder()];
  const patch = readFileSync(file, "utf8");
  const timeOf = async (door: string, verify: () => Promise<unknown>): Promise<number> => {
    const once = async (): Promise<void> => expect(`${door}'s verdict`, Object(await verify()).verdict, "verified");
    await once();
    return await medianSeconds(samples, once);
  };

  const client = await connect("--root", repo, "--python", python);
  const served = await timeOf("MCP", async () => {
    return (await client.callTool({ name: "verify_patch", arguments: { patch } })).structuredContent;
  }).finally(() => client.close());
  const typed = await timeOf("The CLI", () => cli(["verify", repo, "--patch", file, "--python", python], { state }));

  const { XDG_STATE_HOME = "" } = process.env;
  process.env.XDG_STATE_HOME = scratch.folder();
  const called = await timeOf("The library", () => library.verify({ repo, patch, python })).finally(() =>
    Object.assign(process.env, { XDG_STATE_HOME }),
  );
  return [
    {
      work: "`verify` through MCP against the CLI, the pytest project",
      target: "at most 1x",
      measured: ratio(served, typed),
      basis: `${ms(served)} against ${ms(typed)}; the library takes ${ms(called)}`,
    },
  ];
}
