import inspector = require("node:inspector");
import alarm = require("./alarm.cjs");
import callers = require("./callers.cjs");
import channel = require("./channel.cjs");
import compiled = require("./compiled.cjs");
import scriptLines = require("./script-lines.cjs");

import type { Covered } from "../../insight.ts" with { "resolution-mode": "import" };

/** Reports which lines of the source each test runs. V8 starts its counts afresh each time that they are taken. */
const { sampling } = channel.request;
const kill = process.kill.bind(process);
const mostFrames = 30;
const wordsByScript = new Map<string, ReturnType<typeof scriptLines.wordsOf>>();
const running = new Set<string>();
/** The file stands for all that happens outside its tests. */
let testFile = "";
let isLoading = true;
let hasRawStacks = false;

const session = new inspector.Session();
session.connect();
session.post("Profiler.enable");
session.post("Profiler.startPreciseCoverage", { callCount: true, detailed: true });

function takeLines(): Covered["lines"] {
  const lines = new Map<string, Set<number>>();
  let scripts: inspector.Profiler.ScriptCoverage[] = [];
  session.post("Profiler.takePreciseCoverage", (_error, coverage) => {
    scripts = coverage?.result ?? [];
  });
  for (const script of scripts) {
    const path = channel.projectPath(script.url);
    if (path === undefined || channel.harness.has(path)) continue;
    const words =
      wordsByScript.get(script.scriptId) ??
      scriptLines.wordsOf(path, compiled.textOf(path, scriptLines.lengthOf(script)));
    wordsByScript.set(script.scriptId, words);
    for (const { file, line } of scriptLines.wordsThatRan(words, script))
      lines.set(file, (lines.get(file) ?? new Set<number>()).add(line));
  }
  return Object.fromEntries([...lines].map(([file, found]) => [file, [...found]]));
}

/** An error's cause comes before the error. */
function framesOf(error: unknown, depth = 0): Covered["frames"] {
  if (typeof error !== "object" || error === null || depth > 5) return [];
  const { stack, cause } = error as Error;
  const own = [...String(stack).matchAll(/(?:^|\(|at (?:async )?)((?:file:\/\/)?\/[^:\n]+):(\d+)(?::(\d+))?/gm)];
  const frames = own.flatMap(([, name = "", line, column = 1]) => {
    const file = channel.projectPath(name);
    if (file === undefined) return [];
    return [hasRawStacks ? compiled.placeOf(file, Number(line) - 1, Number(column) - 1) : { file, line: Number(line) }];
  });
  return [...framesOf(cause, depth + 1), ...frames].slice(0, mostFrames);
}

function flush(
  units: Iterable<string> = running.size > 0 ? running : new Set(["", testFile]),
  frames: Covered["frames"] = [],
): void {
  const lines = takeLines();
  for (const unit of units) channel.send({ type: "covered", unit, lines, frames });
}

const setAlarm = alarm.create(() => {
  flush(undefined, callers.projectCallers());
  kill(process.pid, "SIGKILL");
});

/** For a runner that applies source maps only when it prints a stack. */
function expectRawStacks(): void {
  hasRawStacks = true;
}

function enterFile(file: string): void {
  if (testFile !== "") flush();
  [testFile, isLoading] = [file, true];
  setAlarm(sampling?.cutOffMs?.[file]);
}

function enter(unit: string): void {
  if (running.has(unit)) return;
  // Later on, what runs between two tests is a hook that prepares for the second.
  if (isLoading) flush();
  isLoading = false;
  running.add(unit);
  setAlarm(sampling?.cutOffMs?.[unit]);
}

function blame(unit: string, error: unknown): void {
  const frames = framesOf(error);
  if (frames.length > 0) channel.send({ type: "covered", unit, lines: {}, frames });
}

function leave(unit: string): void {
  // Tests that run at the same time cannot be told apart.
  flush(new Set([unit, ...running]));
  running.delete(unit);
  setAlarm(sampling?.cutOffMs?.[testFile]);
}

process.prependListener("uncaughtExceptionMonitor", (error) => flush(undefined, framesOf(error)));
process.prependListener("exit", () => flush(undefined, callers.projectCallers()));

export = { mostFrames, expectRawStacks, enterFile, enter, blame, leave, flush };
