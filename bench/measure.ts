import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import type { RunResult } from "../src/index.ts";
import { Scratch } from "../src/support/scratch.ts";

export const scratch: Scratch = new Scratch();

/** One line of the table in `docs/benchmarks.md`. `measured` starts with the figure that the target is about. */
export interface Row {
  readonly work: string;
  readonly target: string;
  readonly measured: string;
  readonly basis: string;
}

export interface Timed<T> {
  readonly value: T;
  readonly seconds: number;
}

export async function timed<T>(work: () => T | Promise<T>): Promise<Timed<T>> {
  const start = performance.now();
  return { value: await work(), seconds: (performance.now() - start) / 1000 };
}

export async function medianSeconds(samples: number, work: () => unknown): Promise<number> {
  const all: number[] = [];
  for (let sample = 0; sample < samples; sample++) all.push((await timed(work)).seconds);
  return all.sort((a, b) => a - b)[Math.floor(samples / 2)] ?? Number.NaN;
}

export function expect(what: string, actual: unknown, wanted: unknown): void {
  if (actual !== wanted) throw new Error(`${what} should be ${wanted}, and is ${actual}.`);
}

export function ms(seconds: number): string {
  return `${(seconds * 1000).toFixed(seconds < 0.1 ? 1 : 0)} ms`;
}

export function ratio(over: number, under: number): string {
  const value = over / under;
  return `${value.toFixed(value < 2 ? 2 : value < 30 ? 1 : 0)}x`;
}

/** The CLI, with nothing cached unless it is given an earlier run's `state`. */
export async function cli(
  args: readonly string[],
  { state = scratch.folder(), nodeFlags = [] as string[] } = {},
): Promise<RunResult> {
  const env = { ...process.env, XDG_STATE_HOME: state };
  const child = spawn(process.execPath, [...nodeFlags, "dist/cli/main.js", ...args, "--json"], {
    env,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const [output] = await Promise.all([text(child.stdout), once(child, "close")]);
  return JSON.parse(output);
}

/** With the most memory that the Node process held which `work` starts with these flags. */
export async function withPeak<T>(work: (nodeFlags: string[]) => Promise<T>): Promise<{ value: T; peak: string }> {
  const file = join(scratch.folder(), "peak");
  const hook = `import { writeFileSync } from "node:fs"; process.on("exit", () => writeFileSync(${JSON.stringify(file)}, String(process.resourceUsage().maxRSS)));`;
  const value = await work([`--import=data:text/javascript,${encodeURIComponent(hook)}`]);
  return { value, peak: `${((Number(readFileSync(file, "utf8")) * 1024) / 1e6).toFixed(0)} MB` };
}

/** The time from one refusal to the next, once the first tenth have got the run going. */
export function secondsPerRefusal({ out }: RunResult): number {
  const events = readFileSync(join(out, "audit.jsonl"), "utf8")
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
  const inRound = events.slice(
    0,
    events.findIndex(({ event }) => event !== "attempt_rejected"),
  );
  const times = inRound.slice(Math.floor(inRound.length / 10)).map(({ timestamp }) => Date.parse(timestamp));
  return ((times.at(-1) ?? 0) - (times[0] ?? 0)) / 1000 / (times.length - 1);
}
