import { join, normalize } from "node:path";
import { groupBy, unique } from "../../support/collections.ts";
import { lastLines } from "../../support/text.ts";
import type { Snapshot } from "../../target/snapshot.ts";
import { Clock } from "../clock.ts";
import { interrupted } from "../interruptions.ts";
import type { Selection } from "../protocol.ts";
import { type RunRequest, type SuiteRun, type TestResult, wholeFile } from "../runner.ts";
import type { Task } from "../task.ts";
import type { Workshop } from "../workshop.ts";

const nameOfDoctest = /^(.+?) - (.*?) ?\(line (\d+)\)/;
const idOfDoctest = /^(.+?)::(.*?) ?\(doctest(?: \d+)?\)$/;

export function isDoctest(id: string): boolean {
  return idOfDoctest.test(id);
}

/** Each doctest is a process of its own, whose output rustdoc holds back until all results are out. */
export function readDoctests(lines: readonly string[], workspace: string): TestResult[] {
  const text = `${lines.join("\n")}\n`;
  const verdicts = text
    .replace(/^failures:$[\s\S]*?^test result: FAILED/gm, "")
    .matchAll(/^test (.+) \.\.\. (ok|FAILED|ignored)\b/gm);
  const outputs = text.matchAll(/^---- (.+) stdout ----\n([\s\S]*?)(?=^---- |^failures:$)/gm);
  const messages = new Map([...outputs].map(([, name = "", output = ""]) => [nameOfDoctest.exec(name)?.[0], output]));
  const tests = [...verdicts].flatMap(([, name = "", word]) => {
    const [whole, path = "", item = "", line] = nameOfDoctest.exec(name) ?? [];
    return whole
      ? [{ file: join(workspace, normalize(path)), item, line: Number(line), word, output: messages.get(whole) }]
      : [];
  });
  // A line's number moves with any change above it, so the examples of an item are counted instead.
  return [...groupBy(tests, ({ file, item }) => `${file}::${item && `${item} `}`)].flatMap(([stem, own]) =>
    own
      .toSorted((a, b) => a.line - b.line)
      .map(
        ({ file, word, output = "" }, at): TestResult => ({
          ...wholeFile(`${stem}(doctest${at > 0 ? ` ${at + 1}` : ""})`, file, "test"),
          outcome: word === "ok" ? "passed" : word === "ignored" ? "skipped" : "failed",
          message: output
            .replace(/^Test executable failed.*|^std(err|out):$|^thread '.*|^note: run with.*/gm, "")
            .replace(/\s+/g, " ")
            .trim()
            .slice(0, 4000),
          durationMs: 0,
        }),
      ),
  );
}

/** `task` runs the script that `shim/rustdoc.sh` wrote for the crate. */
export async function runDoctests(
  { workspace, crate }: { workspace: string; crate: string },
  task: Omit<Task, "timeoutMs">,
  files: Snapshot,
  request: RunRequest,
  workshop: Workshop,
): Promise<Partial<SuiteRun>> {
  const group = wholeFile(`${join(crate, "Cargo.toml")}::doctests`, join(crate, "Cargo.toml"), "group");
  const selection = request.selection?.files.every((file) => /\.(rs|md)$/.test(file)) ? request.selection : undefined;
  const units = selection?.until ?? selection?.tests?.units;
  if (units && !units.some(isDoctest)) return {};
  const filters = selection
    ? filtersFor(selection, units?.filter(isDoctest)).flatMap((filter) => ["--test-args", filter])
    : [];
  const lines: string[] = [];
  const stop = new AbortController();
  const clock = new Clock(request, () => stop.abort());
  void request.retimed?.then((timing) => clock.retime(timing));
  const execution = await workshop
    .run(files, {
      ...task,
      command: [...task.command, ...filters],
      timeoutMs: request.timeoutMs,
      signal: AbortSignal.any([stop.signal, request.signal ?? []].flat()),
      onStart: () => clock.start(),
      onReport(line) {
        lines.push(line);
        if (!line.includes("has been running for")) clock.hear(Infinity);
      },
    })
    .finally(() => clock.stop());

  const all = readDoctests(lines, workspace);
  const results = all.filter(({ id, file }) => units?.includes(id) ?? selection?.files.includes(file) ?? true);
  const failed = results.filter(({ outcome }) => outcome === "failed");
  const part = { executions: [execution], states: failed.map(({ unit }) => ({ unit, digests: {} })) };
  const { ending, exitCode, durationMs, log } = execution;
  if (ending !== "exited") {
    const culprit = interrupted(
      group,
      ending === "stopped" ? "timeout" : ending,
      durationMs,
      execution,
      workshop.limits,
    );
    return { ...part, results: [...results, culprit], cutShortBy: request.survives(group.id) ? undefined : culprit };
  }
  const announced = Number(/^running (\d+) test/m.exec(lines.join("\n"))?.[1]);
  const isSound = all.length >= announced && (exitCode === 0 || all.some(({ outcome }) => outcome === "failed"));
  const own: TestResult = {
    ...group,
    outcome: isSound ? "passed" : "failed",
    message: isSound ? "" : lastLines(log || lines.join("\n")),
    durationMs: 0,
  };
  return { ...part, results: [...results, own], stoppedAt: results.find((result) => request.stopsAt?.(result)) };
}

/** rustdoc splits a filter at its spaces, and takes any test whose name holds it. */
function filtersFor({ files }: Selection, units: readonly string[] | undefined): string[] {
  const longestWord = (text: string): string =>
    text.split(" ").reduce((best, word) => (word.length > best.length ? word : best));
  const nameOf = (file: string): string => file.slice(file.lastIndexOf("/") + 1);
  const parts = units?.map((id) => idOfDoctest.exec(id) ?? []).map(([, file = "", item]) => item || nameOf(file));
  return unique((parts ?? files.map(nameOf)).map(longestWord));
}
