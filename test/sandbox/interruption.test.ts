import { readdirSync } from "node:fs";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { Scratch } from "../../src/support/scratch.ts";
import { startCli } from "../support/cli.ts";
import { lacks } from "../support/parts.ts";
import { codesOf, folderWith } from "../support/project.ts";
import { processesWith, uniqueSeconds } from "./jobs.ts";

const patiently = { timeout: 60_000 };

/** Starts the CLI on a test that hangs, and waits until that test and its child are running. */
async function startHanging(sandbox) {
  const seconds = uniqueSeconds();
  const detach = sandbox === "none" ? "" : "setsid";
  const repo = folderWith({ "hang.sh": `#!/bin/sh\n${detach} sleep ${seconds} &\nsleep ${seconds}\n` });
  const env = { TMPDIR: folderWith() };
  const cli = startCli(["check", repo, "--public-test", "hang.sh", "--sandbox", sandbox, "--json"], { env });
  onTestFinished(() => void cli.child.kill("SIGKILL"));
  await expect.poll(() => processesWith(seconds).length, patiently).toBe(2);
  const remains = () => [...processesWith(seconds), ...processesWith(repo), ...processesWith(repo, "mountinfo")];
  return { ...cli, env, remains };
}

const kinds = ["bubblewrap", ...(lacks("container") ? [] : ["container"])];

describe.skipIf(lacks("sandbox"))("an interrupted run", () => {
  it.each(kinds)("leaves no process, mount or temporary file after Ctrl-C with --sandbox %s", async (sandbox) => {
    const { child, done, env, remains } = await startHanging(sandbox);
    child.kill("SIGINT");
    expect(codesOf(JSON.parse((await done).stdout))).toEqual(["cancelled"]);
    expect(remains()).toEqual([]);
    expect(readdirSync(env.TMPDIR)).toEqual([]);
  });

  it.each([...kinds, "none"])("leaves no process or mount after kill -9 with --sandbox %s", async (sandbox) => {
    const { child, done, env, remains } = await startHanging(sandbox);
    child.kill("SIGKILL");
    await done;
    await expect.poll(remains, patiently).toEqual([]);

    expect(readdirSync(env.TMPDIR)).toHaveLength(1);
    vi.stubEnv("TMPDIR", env.TMPDIR);
    new Scratch().remove();
    vi.unstubAllEnvs();
    expect(readdirSync(env.TMPDIR)).toEqual([]);
  });
});
