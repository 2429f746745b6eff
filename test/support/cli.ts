import { spawn } from "node:child_process";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

export const cliPath = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

/** Starts the built CLI. `done` gives its exit code and output. */
export function startCli(args, { input = "", env = {}, ...options } = {}) {
  const child = spawn(process.execPath, [cliPath, ...args], { ...options, env: { ...process.env, ...env } });
  child.stdin.on("error", () => {}).end(input);
  const exited = new Promise((resolve) => child.on("close", resolve));
  const done = Promise.all([exited, text(child.stdout), text(child.stderr)]);
  return { child, done: done.then(([code, stdout, stderr]) => ({ code, stdout, stderr })) };
}

export function cli(args, options) {
  return startCli(args, options).done;
}

/** Runs it with `--json`, and gives the object with the exit code as `code`. */
export async function cliJson(args, options) {
  const { code, stdout } = await cli([...args, "--json"], options);
  return { code, ...JSON.parse(stdout) };
}
