import { spawnSync } from "node:child_process";
import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseSource } from "../../src/syntax/parse.ts";
import { shapeOf } from "../../src/syntax/shape.ts";
import type { Prepared } from "./prepare.ts";

/*
 * The oracle. A fix is right if it is the maintainers' up to formatting, or else passes two sets of tests that the
 * search never saw:
 *
 * - the held-back ones: where the bug turns several of the project's own tests red, every other one;
 * - the bug's test in hidden/. These are model-written, from the maintainers' commit and before any search had run.
 *   Each uses other inputs than the project's test, passes with the maintainers' line and fails with the buggy one.
 *
 * A few tests cannot prove two programs equal, so `passes_unseen_tests` is weaker evidence than `same_as_maintainers`.
 */
export type Judgement = "same_as_maintainers" | "passes_unseen_tests" | "fails_held_back_tests" | "fails_hidden_test";

export function isRight(judgement: Judgement | undefined): boolean {
  return judgement === "same_as_maintainers" || judgement === "passes_unseen_tests";
}

/** `project` is a patched copy of the whole release, and `paths` are the files that the patch changed. */
export async function judge(prepared: Prepared, project: string, paths: readonly string[]): Promise<Judgement> {
  const { file } = prepared.bug.fixed;
  const source = readFileSync(join(project, file), "utf8");
  if (paths.every((path) => path === file) && (await isSameCode(file, source, prepared.fixedSource)))
    return "same_as_maintainers";
  if (!passesHeldBackTests(prepared, project)) return "fails_held_back_tests";
  return passesHiddenTest(prepared, project) ? "passes_unseen_tests" : "fails_hidden_test";
}

export function passesHeldBackTests({ bug: { heldBack }, python }: Prepared, project: string): boolean {
  if (heldBack.length === 0) return true;
  if (python)
    return passesPytest(
      python,
      project,
      heldBack.map(({ file, test }) => `${file}::${test}`),
    );
  return heldBack.every(({ file, test }) => passesNodeTest(project, file, test));
}

export function passesHiddenTest({ bug, python }: Prepared, project: string): boolean {
  const extension = python ? "py" : "cjs";
  const hidden = new URL(`hidden/${bug.name.replace("@", "").replace("/", "-")}.${extension}`, import.meta.url);
  const file = `hidden_checks.${extension}`;
  copyFileSync(fileURLToPath(hidden), join(project, file));
  return python
    ? passesPytest(python, project, [`${file}::test_${bug.commit}`])
    : passesNodeTest(project, file, bug.commit);
}

async function isSameCode(path: string, one: string, other: string): Promise<boolean> {
  const [a, b] = [await parseSource(path, one), await parseSource(path, other)];
  return a !== undefined && b !== undefined && shapeOf(a) === shapeOf(b);
}

function passesPytest(python: string, project: string, ids: readonly string[]): boolean {
  return runOffline(project, ["env", "PYTHONPATH=src:.", python, "-B", "-m", "pytest", "-q", ...ids]) !== undefined;
}

function passesNodeTest(project: string, file: string, title: string): boolean {
  const pattern = `^${title.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")}$`;
  const output = runOffline(project, [process.execPath, "--test-reporter=tap", `--test-name-pattern=${pattern}`, file]);
  // Node is content when no test has the name.
  return /^# pass [1-9]/m.test(output ?? "");
}

/** Its output, if it succeeds. Somebody else's code gets no network, and can change only its copy. */
function runOffline(cwd: string, command: readonly string[]): string | undefined {
  const mounts = ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--bind", cwd, cwd];
  const isolation = ["--unshare-net", "--unshare-pid", "--die-with-parent", "--setenv", "TMPDIR", cwd];
  const options = { cwd, encoding: "utf8", timeout: 60_000, killSignal: "SIGKILL" } as const;
  const { status, stdout } = spawnSync("bwrap", [...mounts, ...isolation, ...command], options);
  return status === 0 ? stdout : undefined;
}
