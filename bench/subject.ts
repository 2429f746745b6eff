import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import pLimit from "p-limit";
import { formatPatch } from "../src/patch/format.ts";
import { removeFolder } from "../src/support/scratch.ts";
import { withText } from "../src/target/snapshot.ts";
import { scratch, timed } from "./measure.ts";

/** A project with one bug. */
export interface Subject {
  readonly project: string;
  /** The file that holds the bug, and its text once that is fixed. */
  readonly file: string;
  readonly fixedSource: string;
  /** The project's own way to run its tests. */
  readonly plainCommand: readonly string[];
  /** What patchwarden must be told about it. */
  readonly flags?: readonly string[];
}

export const workers: number = availableParallelism();

function sourceOf({ project, file }: Subject): string {
  return readFileSync(join(project, file), "utf8");
}

/** A folder of patches, one for each text of the subject's file. */
export function proposalsFor(subject: Subject, sources: readonly string[]): string {
  const [folder, before] = [scratch.folder(), withText(undefined, sourceOf(subject))];
  for (const [index, source] of sources.entries()) {
    const patch = formatPatch([{ path: subject.file, before, after: withText(undefined, source) }]);
    writeFileSync(join(folder, `${String(index).padStart(5, "0")}.patch`), patch);
  }
  return folder;
}

export function patchFileFor(subject: Subject, source: string): string {
  return join(proposalsFor(subject, [source]), "00000.patch");
}

/** The baseline: a fresh copy, and one cold run of the suite. Answers with the exit code. */
export async function copyAndRun({ project, file, plainCommand }: Subject, source: string): Promise<number | null> {
  const cwd = scratch.folder();
  cpSync(project, cwd, { recursive: true, verbatimSymlinks: true, filter: (path) => !path.endsWith("/.venv") });
  writeFileSync(join(cwd, file), source);
  // Somebody else's suite gets no network here either. Both sides get the same bare environment.
  const { PATH, HOME, MAVEN_OPTS } = process.env;
  const command = ["--dev-bind", "/", "/", "--unshare-net", "--die-with-parent", ...plainCommand];
  const [code] = await once(
    spawn("bwrap", command, { cwd, env: { PATH, HOME, MAVEN_OPTS }, stdio: "ignore" }),
    "close",
  );
  removeFolder(cwd);
  return code;
}

/** The baseline's time for each candidate, with as many at once as patchwarden has. */
export async function baselineSeconds(subject: Subject, sources: readonly string[]): Promise<number> {
  const { seconds } = await timed(() => pLimit(workers).map(sources, (source) => copyAndRun(subject, source)));
  return seconds / sources.length;
}
