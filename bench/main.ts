import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, readFileSync, readlinkSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join, resolve } from "node:path";
import { ensureProgram, ensurePytest } from "../scripts/setup.ts";
import type * as Library from "../src/index.ts";
import { formatPatch } from "../src/patch/format.ts";
import { sha256 } from "../src/support/digest.ts";
import { Scratch } from "../src/support/scratch.ts";
import { withText } from "../src/target/snapshot.ts";
import { prepare, type Release, releases } from "./releases.ts";

/** Judges real bugs from the registries, checks each verdict, and times it against copying the project and running its suite. */
const scratch = new Scratch();
const library: typeof Library = await import(resolve("dist/index.js"));
process.env.XDG_STATE_HOME = scratch.folder();

async function timed<T>(work: () => T | Promise<T>): Promise<{ value: T; seconds: number }> {
  const start = performance.now();
  return { value: await work(), seconds: (performance.now() - start) / 1000 };
}

function cli(args: readonly string[], input?: Buffer): Library.RunResult {
  return JSON.parse(
    spawnSync(process.execPath, ["dist/cli/main.js", ...args, "--json"], { input, encoding: "utf8" }).stdout,
  );
}

/** Of every file, ignored ones too: the product's own digest would be no independent witness. */
function digestOf(folder: string): string {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true }).map((entry) => {
    const path = join(entry.parentPath, entry.name);
    return `${path} ${entry.isFile() ? sha256(readFileSync(path)) : entry.isSymbolicLink() ? readlinkSync(path) : ""}`;
  });
  return sha256(entries.sort().join("\n"));
}

function expect(what: string, actual: unknown, wanted: unknown): void {
  if (actual !== wanted) throw new Error(`${what} should be ${wanted}, and is ${actual}.`);
}

async function measure(release: Release): Promise<string> {
  const { project, brokenSource, fixedSource, plainCommand } = await prepare(release);
  const wrongSource = release.spoil(fixedSource);
  expect("Whether the wrong fix differs", wrongSource !== fixedSource, true);
  const patchTo = (source: string): Buffer =>
    formatPatch([
      { path: release.file, before: withText(undefined, brokenSource), after: withText(undefined, source) },
    ]);
  const before = digestOf(project);

  const plain = await timed(() => {
    const cwd = scratch.folder();
    cpSync(project, cwd, { recursive: true, verbatimSymlinks: true, filter: (path) => !path.endsWith("/.venv") });
    writeFileSync(join(cwd, release.file), fixedSource);
    // Somebody else's suite gets no network here either.
    return spawnSync("bwrap", ["--dev-bind", "/", "/", "--unshare-net", ...plainCommand], { cwd }).status;
  });
  expect("The plain run's exit code", plain.value, 0);

  const right = await timed(() => cli(["verify", project, "--patch", "-"], patchTo(fixedSource)));
  expect(`The verdict on the fix for ${release.name}`, right.value.verdict, "verified");
  const inProcess = await timed(() => library.verify({ repo: project, patch: patchTo(fixedSource) }));
  expect("The library's verdict", inProcess.value.verdict, "verified");
  const wrong = await timed(() => cli(["verify", project, "--patch", "-"], patchTo(wrongSource)));

  const answers = join(scratch.folder(), "answers");
  mkdirSync(answers);
  for (const [index, source] of [wrongSource, fixedSource, `${brokenSource}\n`].entries())
    writeFileSync(join(answers, `${index}`), source);
  const repair = await timed(() =>
    cli(["repair", project, "--model-cmd", `cp ${answers}/{index} ${release.file}`, "--samples", "3"]),
  );
  expect("The selected candidate", repair.value.selected_index, 1);
  expect("Whether the wrong fix was turned down", ["rejected", "needs_review"].includes(wrong.value.verdict), true);
  expect("The project's digest", digestOf(project), before);

  const ratios = [right, inProcess, wrong, repair].map(({ seconds }) => `${(seconds / plain.seconds).toFixed(1)}x`);
  return `| ${release.name} ${release.broken} to ${release.fixed} | ${plain.seconds.toFixed(1)} s | ${ratios.join(" | ")} | ${wrong.value.verdict} |`;
}

try {
  await ensureProgram("bwrap", "bubblewrap");
  await ensurePytest();
  console.log(`${availableParallelism()} cores, Node ${process.version}. Times are multiples of one copy-and-run.\n`);
  console.log(
    "| Package | Copy and run | Right fix, CLI | Right fix, library | Wrong fix, CLI | Repair, 3 candidates | Wrong fix is |",
  );
  console.log("| --- | --- | --- | --- | --- | --- | --- |");
  const chosen = process.argv.slice(2);
  for (const release of releases)
    if (chosen.length === 0 || chosen.includes(release.name)) console.log(await measure(release));
} finally {
  scratch.remove();
}
