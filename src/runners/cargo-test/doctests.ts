import { join, normalize } from "node:path";
import { unique } from "../../support/collections.ts";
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
function sectionsOf(lines: readonly string[]): { verdicts: string[][]; outputs: Map<string | undefined, string[]> } {
  const [verdicts, outputs]: [string[][], Map<string | undefined, string[]>] = [[], new Map()];
  /** Set from the first `failures:` to the summary, where any line may be a doctest's own. */
  let output: string[] | undefined;
  for (const line of lines) {
    const [verdict, heading] = [/^test (.{1,2000}) \.\.\. (ok|FAILED|ignored)\b/, /^---- (.{1,2000}) stdout ----$/].map(
      (pattern) => pattern.exec(line),
    );
    if (line === "failures:" || (output && heading)) output = [];
    else if (line.startsWith("test result: FAILED")) output = undefined;
    else if (output) output.push(line);
    else if (verdict) verdicts.push(verdict);
    if (output && heading) outputs.set(nameOfDoctest.exec(heading[1] ?? "")?.[0], output);
  }
  return { verdicts, outputs };
}

export function readDoctests(lines: readonly string[], workspace: string): TestResult[] {
  const { verdicts, outputs } = sectionsOf(lines);
  const tests = verdicts.flatMap(([, name = "", word]) => {
    const [whole, path = "", item = "", line] = nameOfDoctest.exec(name) ?? [];
    return whole
      ? [
          {
            file: join(workspace, normalize(path)),
            item,
            line: Number(line),
            word,
            output: outputs.get(whole)?.join("\n"),
          },
        ]
      : [];
  });
  // A line's number moves with any change above it, so the examples of an item are counted instead.
  return [...Map.groupBy(tests, ({ file, item }) => `${file}::${item && `${item} `}`)].flatMap(([stem, own]) =>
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
