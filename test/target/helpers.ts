import { lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { Workshop } from "../../src/runners/workshop.ts";
import { defaultLimits, openSandbox } from "../../src/sandbox/open.ts";
import { readState } from "../../src/target/disk.ts";
import { Target } from "../../src/target/target.ts";
import { scratchForTest } from "../sandbox/jobs.ts";

export function targetAt(folder) {
  return new Target(folder, scratchForTest());
}

export function pathsOf(snapshot) {
  return [...snapshot.paths].sort();
}

/** Each change as `[path, text before, text after]`. */
export function summaryOf(changes) {
  return changes.map(({ path, before, after }) => [path, before?.content.toString(), after?.content.toString()]);
}

/** The mode and bytes of everything in a folder, `.git` included. */
export function bytesOf(folder) {
  const entries = readdirSync(folder).map((name) => {
    const path = join(folder, name);
    const stat = lstatSync(path);
    return [name, [stat.mode, stat.isDirectory() ? bytesOf(path) : readState(path)?.content.toString("latin1")]];
  });
  return Object.fromEntries(entries);
}

export async function workshopFor(target, { kind = "bubblewrap", ...options } = {}) {
  const sandbox = await openSandbox(kind, scratchForTest());
  const { signal } = new AbortController();
  return new Workshop({ target, sandbox, limits: defaultLimits, concealed: [], signal, ...options });
}

/** What a shell script prints in a sandbox that shows `files`. */
export async function outputOf(script, target, files = target.workingTree) {
  const workshop = await workshopFor(target);
  return (await workshop.run(files, { command: ["/bin/sh", "-c", script], toolchains: [], timeoutMs: 60_000 })).log;
}
