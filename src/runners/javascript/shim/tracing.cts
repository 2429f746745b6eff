import inspector = require("node:inspector");
import channel = require("./channel.cjs");
import compiled = require("./compiled.cjs");
import scriptLines = require("./script-lines.cjs");

/** Asks V8 which files were loaded, and which lines of the changed ones ran. A local session answers at once. */
type Script = inspector.Profiler.ScriptCoverage;

const session = new inspector.Session();
session.connect();
session.post("Profiler.enable");
session.post("Profiler.startPreciseCoverage", { callCount: true, detailed: channel.request.probe === "traced" });

function linesAsWritten(text: string, script: Script): number[] {
  const ranges = script.functions.flatMap((one) => one.ranges);
  const widestFirst = ranges.sort((a, b) => b.endOffset - b.startOffset - (a.endOffset - a.startOffset));
  let offset = 0;
  return text.split("\n").flatMap((line, index) => {
    const at = offset + line.length - line.trimStart().length;
    offset += line.length + 1;
    const range = widestFirst.findLast(({ startOffset, endOffset }) => startOffset < at && at < endOffset);
    return range?.count !== 0 ? [index + 1] : [];
  });
}

/** By changed file. A line that a transform drops, such as a type, counts as run. */
function executedBy(name: string, script: Script): [string, number[]][] {
  const text = compiled.textOf(name, scriptLines.lengthOf(script));
  if (channel.watched.has(name) && text === compiled.written(name)) return [[name, linesAsWritten(text, script)]];
  const words = scriptLines.wordsOf(name, text);
  const ran = scriptLines.wordsThatRan(words, script);
  return [...channel.watched].flatMap(([file, added]): [string, number[]][] => {
    const [present, reached] = [words, ran].map(
      (some) => new Set(some.filter((word) => word.file === file).map(({ line }) => line)),
    );
    const lines = [...added].filter((line) => reached?.has(line) || !present?.has(line));
    return file === name || present?.size ? [[file, [...lines, ...(reached ?? [])]]] : [];
  });
}

/** V8 then starts its counts afresh, so reports add up. */
function report(): void {
  session.post("Profiler.takePreciseCoverage", (_error, coverage) => {
    const scripts = (coverage?.result ?? []).map((script) => ({ name: channel.relativePath(script.url), script }));
    const executed = scripts.flatMap(({ name, script }) =>
      name && !name.includes("node_modules/") && compiled.holdsChange(name) ? executedBy(name, script) : [],
    );
    channel.send({ type: "imports", watched: executed.map(([file]) => file), foreign: [] });
    for (const [file, lines] of executed) channel.send({ type: "executed", file, lines });
    for (const [file, copies] of Object.entries(channel.request.copies)) {
      const detail = copies.find((copy) =>
        scripts.some(({ name, script }) => (name ?? channel.absolutePath(script.url)) === copy),
      );
      if (detail) channel.send({ type: "observation", kind: "installed_copy", file, detail });
    }
  });
}

export = { report };
