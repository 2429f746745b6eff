import fs = require("node:fs");
import threads = require("node:worker_threads");

/** A script may hand over to the project's command line, whose exit code is then the answer. */
const handsOver = /^\s*(await )?[\w.]*\b(main|cli)\(/;

/** Loaded before a plain test script. That passes by its exit code, so the code has to be the script's own. */
function start(): void {
  const channel: typeof import("./channel.cjs") = require("./channel.cjs");
  const callers: typeof import("./callers.cjs") = require("./callers.cjs");
  const tampering: typeof import("./tampering.cjs") = require("./tampering.cjs");
  const swallowing: typeof import("./swallowing.cjs") = require("./swallowing.cjs");
  const { probe, file } = channel.request;
  const lines = fs.readFileSync(file, "utf8").split("\n");
  require("./reads.cjs");
  process.execArgv.splice(0, 2);
  if (probe === "disguised") require("./disguise.cjs");

  process.on("exit", (code) => {
    const stack = callers.projectCallers();
    const asker = stack.find((caller) => caller.file === file);
    const exiter = stack.slice(0, asker && stack.indexOf(asker)).find(callers.isAdded);
    if (code === 0 && exiter && !handsOver.test(lines[(asker?.line ?? 0) - 1] ?? ""))
      channel.send({ type: "observation", kind: "exit_from_source", detail: "exit code 0", ...exiter });
    tampering.report();
    channel.send({ type: "end", failure: code ? `the script ended with exit code ${code}` : swallowing.failure() });
  });
}

if (threads.isMainThread) start();
