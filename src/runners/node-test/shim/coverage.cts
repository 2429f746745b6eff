import fs = require("node:fs");
import inspector = require("node:inspector");
import alarm = require("./alarm.cjs");
import callers = require("./callers.cjs");
import channel = require("./channel.cjs");
import internals = require("./internals.cjs");
import registry = require("./registry.cjs");
import scriptLines = require("./script-lines.cjs");

import type { Covered } from "../../insight.ts" with { "resolution-mode": "import" };

/** Reports which lines of the source each test runs. V8 starts its counts afresh each time that they are taken. */
type Test = internals.Test;

const { file: testFile, sampling } = channel.request;
const { readFileSync } = fs;
const kill = process.kill.bind(process);
const mostFrames = 30;
const wordsByScript = new Map<string, ReturnType<typeof scriptLines.wordsOf>>();
const running = new Set<string>();
/** The file stands for all that happens outside its tests. */
const outsideTests = ["", testFile];

const session = new inspector.Session();
session.connect();
session.post("Profiler.enable");
session.post("Profiler.startPreciseCoverage", { callCount: true, detailed: true });
// An assertion library alone can fill the usual ten frames.
Error.stackTraceLimit = mostFrames;

/** The text that V8 ran, which a loader may have compiled. The debugger is slow to start, so it is the last resort. */
function textOf({ scriptId, functions }: inspector.Profiler.ScriptCoverage, file: string): string {
  let text = "";
  try {
    text = readFileSync(`${channel.root}/${file}`, "utf8");
  } catch {
    // A script can be given any name.
    return "";
  }
  if (functions[0]?.ranges[0]?.endOffset === text.length) return text;
  session.post("Debugger.enable");
  session.post("Debugger.setSkipAllPauses", { skip: true });
  session.post("Debugger.getScriptSource", { scriptId }, (_error, answer) => {
    text = answer?.scriptSource ?? "";
  });
  return text;
}

function takeLines(): Covered["lines"] {
  const lines = new Map<string, Set<number>>();
  let scripts: inspector.Profiler.ScriptCoverage[] = [];
  session.post("Profiler.takePreciseCoverage", (_error, coverage) => {
    scripts = coverage?.result ?? [];
  });
  for (const script of scripts) {
    const path = channel.projectPath(script.url);
    if (path === undefined || channel.harness.has(path)) continue;
    const words = wordsByScript.get(script.scriptId) ?? scriptLines.wordsOf(path, textOf(script, path));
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
  const own = [...String(stack).matchAll(/(?:^|\(|at (?:async )?)((?:file:\/\/)?\/[^:\n]+):(\d+)/gm)];
  const frames = own.flatMap(([, name = "", line]) => {
    const file = channel.projectPath(name);
    return file === undefined ? [] : [{ file, line: Number(line) }];
  });
  return [...framesOf(cause, depth + 1), ...frames].slice(0, mostFrames);
}

function flush(
  units: Iterable<string> = running.size > 0 ? running : outsideTests,
  frames: Covered["frames"] = [],
): void {
  const lines = takeLines();
  for (const unit of units) channel.send({ type: "covered", unit, lines, frames });
}

const setAlarm = alarm.create(() => {
  flush(undefined, callers.projectCallers());
  kill(process.pid, "SIGKILL");
});
setAlarm(sampling?.cutOffMs?.[testFile]);

const { run, postRun } = internals.prototype;
let isLoading = true;

function unitOf(node: Test): string | undefined {
  if (node.parent === null || node.filtered) return undefined;
  const { name, part } = registry.entryOf(node);
  return part === "real" ? name.unit : undefined;
}

internals.prototype.run = function (this: Test) {
  const unit = unitOf(this);
  if (unit === undefined || running.has(unit)) return run.call(this);
  // Later on, what runs between two tests is a hook that prepares for the second.
  if (isLoading) flush();
  isLoading = false;
  running.add(unit);
  setAlarm(sampling?.cutOffMs?.[unit]);
  return run.call(this);
};

internals.prototype.postRun = function (this: Test, error) {
  const unit = unitOf(this);
  if (unit === undefined) return postRun.call(this, error);
  const frames = framesOf(this.error);
  if (frames.length > 0) channel.send({ type: "covered", unit, lines: {}, frames });
  if (registry.entryOf(this).name.id === unit) {
    // Tests that run at the same time cannot be told apart.
    flush(new Set([unit, ...running]));
    running.delete(unit);
    setAlarm(sampling?.cutOffMs?.[testFile]);
  }
  return postRun.call(this, error);
};

process.prependListener("uncaughtExceptionMonitor", (error) => flush(undefined, framesOf(error)));
process.prependListener("exit", () => flush(undefined, callers.projectCallers()));
