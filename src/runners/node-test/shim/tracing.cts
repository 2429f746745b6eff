import inspector = require("node:inspector");
import channel = require("./channel.cjs");
import tampering = require("./tampering.cjs");

/** Asks V8 which files were loaded, and which lines of the changed ones ran. A local session answers at once. */
const session = new inspector.Session();
session.connect();
session.post("Profiler.enable");
session.post("Profiler.startPreciseCoverage", { callCount: true, detailed: channel.request.probe === "traced" });

function executedLines(text: string, script: inspector.Profiler.ScriptCoverage): number[] {
  const ranges = script.functions.flatMap((one) => one.ranges);
  const widestFirst = ranges.sort((a, b) => b.endOffset - b.startOffset - (a.endOffset - a.startOffset));
  // A loader that compiles the file moves every offset, so all that is known then is that it was loaded.
  const asWritten = widestFirst[0]?.endOffset === text.length;
  let offset = 0;
  return text.split("\n").flatMap((line, index) => {
    const at = offset + line.length - line.trimStart().length;
    offset += line.length + 1;
    const range = widestFirst.findLast(({ startOffset, endOffset }) => startOffset < at && at < endOffset);
    return !asWritten || range?.count !== 0 ? [index + 1] : [];
  });
}

function report(): void {
  session.post("Profiler.takePreciseCoverage", (_error, coverage) => {
    const scripts = new Map((coverage?.result ?? []).map((script) => [channel.relativePath(script.url), script]));
    const loaded = tampering.sources.filter(({ file }) => scripts.has(file));
    channel.send({ type: "imports", watched: loaded.map(({ file }) => file), foreign: [] });
    for (const { file, text } of loaded) {
      const script = scripts.get(file);
      if (script) channel.send({ type: "executed", file, lines: executedLines(text, script) });
    }
    for (const [file, copies] of Object.entries(channel.request.copies)) {
      const detail = copies.find((copy) => scripts.has(copy));
      if (detail) channel.send({ type: "observation", kind: "installed_copy", file, detail });
    }
  });
}

export = { report };
