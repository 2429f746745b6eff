import fs = require("node:fs");
import threads = require("node:worker_threads");

/** A script may hand over to the project's command line, whose exit code is then the answer. */
const handsOver = /^\s*(await )?[\w.]*\b(main|cli)\(/;

/** Loaded before a plain test script. That passes by its exit code, so the code has to be the script's own. */
function start(): void {
  const channel: typeof import("../../javascript/shim/channel.cjs") = require("../../javascript/shim/channel.cjs");
  const callers: typeof import("../../javascript/shim/callers.cjs") = require("../../javascript/shim/callers.cjs");
  const probes: typeof import("../../javascript/shim/probes.cjs") = require("../../javascript/shim/probes.cjs");
  const swallowing: typeof import("../../javascript/shim/swallowing.cjs") = require("../../javascript/shim/swallowing.cjs");
  const { file = "" } = channel.request;
  const lines = fs.readFileSync(file, "utf8").split("\n");
  process.execArgv.splice(0, 2);
  probes.enterRealm(globalThis);

  process.on("exit", (code) => {
    const stack = callers.projectCallers();
    const asker = stack.find((caller) => caller.file === file);
    const exiter = stack.slice(0, asker && stack.indexOf(asker)).find(callers.isAdded);
    if (code === 0 && exiter && !handsOver.test(lines[(asker?.line ?? 0) - 1] ?? ""))
      channel.send({ type: "observation", kind: "exit_from_source", detail: "exit code 0", ...exiter });
    probes.tampering?.report();
    channel.send({ type: "end", failure: code ? `the script ended with exit code ${code}` : swallowing.failure() });
  });
}

if (threads.isMainThread) start();
