import { randomInt } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { afterAll, onTestFinished } from "vitest";
import { defaultLimits, openSandbox } from "../../src/sandbox/open.ts";
import { homeInside } from "../../src/sandbox/sandbox.ts";
import { remembered } from "../../src/support/collections.ts";
import { Scratch } from "../../src/support/scratch.ts";

let shared: Scratch | undefined;
afterAll(() => void shared?.remove());

/** Opening costs a job, so a file's tests share one sandbox of each kind. */
export const sandboxOf = remembered((kind) => {
  shared ??= new Scratch();
  return openSandbox(kind, shared);
});

export function jobFor(root, script, { limits, ...options } = {}) {
  return {
    root,
    cwd: root,
    layer: new Map(),
    command: ["/bin/sh", "-c", script],
    env: { PATH: "/usr/bin:/bin", HOME: homeInside, LC_ALL: "C" },
    readable: [],
    concealed: [],
    limits: { ...defaultLimits, timeoutMs: 60_000, ...limits },
    ...options,
  };
}

export function scratchForTest() {
  const scratch = new Scratch();
  onTestFinished(() => scratch.remove());
  return scratch;
}

export async function runIn(kind, root, script, options) {
  const sandbox = await sandboxOf(kind);
  return await sandbox.run(jobFor(root, script, options));
}

export function fileOf(text, mode = "file") {
  return { content: Buffer.from(text), mode };
}

/** A length of sleep by which a test can know its own processes from all others on the machine. */
export function uniqueSeconds() {
  return `600.${randomInt(1e9, 1e10)}`;
}

/** The processes in which this file of /proc holds the text. */
export function processesWith(text, file = "cmdline") {
  const holds = (pid) => {
    try {
      return readFileSync(`/proc/${pid}/${file}`, "utf8").includes(text);
    } catch {
      return false;
    }
  };
  return readdirSync("/proc").filter((name) => /^\d+$/.test(name) && holds(name));
}
