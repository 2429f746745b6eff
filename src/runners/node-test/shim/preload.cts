import threads = require("node:worker_threads");

/** Loaded before a test file, to report each of its tests to patchwarden. `runners/protocol.ts` describes the exchange. */
function start(): void {
  // First what needs no request: a process that is started ahead waits for that in the next line.
  const internals: typeof import("./internals.cjs") = require("./internals.cjs");
  const launcher: typeof import("../../javascript/shim/launcher.cjs") = require("../../javascript/shim/launcher.cjs");
  const channel: typeof import("../../javascript/shim/channel.cjs") = require("../../javascript/shim/channel.cjs");
  const failures: typeof import("../../javascript/shim/failures.cjs") = require("../../javascript/shim/failures.cjs");
  const probes: typeof import("../../javascript/shim/probes.cjs") = require("../../javascript/shim/probes.cjs");
  const results: typeof import("./results.cjs") = require("./results.cjs");
  const swallowing: typeof import("../../javascript/shim/swallowing.cjs") = require("../../javascript/shim/swallowing.cjs");
  const test: typeof import("node:test") = require("node:test");
  probes.tampering?.guard("node:test", test);
  probes.tampering?.guard("node:test's Test", internals.prototype);

  // The file should see what `node --test` would show it.
  process.env.NODE_TEST_CONTEXT = "child-v8";
  process.execArgv.splice(2, 1);
  launcher.hideShim();
  probes.enterRealm(globalThis);
  probes.coverage?.enterFile(channel.request.file ?? "");
  if (channel.request.sampling?.trials) test.after(probes.sampling?.tryAll);

  let uncaught: string | undefined;
  process.on("uncaughtExceptionMonitor", (error) => {
    uncaught ??= failures.describe(error);
    // Nothing declared yet means that the file failed to load, and Node then exits with no `exit` event.
    if (results.declaredTests() === 0) channel.send({ type: "end", failure: uncaught });
  });
  process.on("exit", (code) => {
    const exiter = probes.noteExit(code);
    probes.report();
    const unexplained = code !== 0 && results.tally.failures === 0;
    const swallowed = results.declaredTests() === 0 ? swallowing.failure() : undefined;
    const failure = unexplained ? (uncaught ?? `the file ended with exit code ${code}`) : swallowed;
    const cutBySource = exiter && !channel.harness.has(exiter.file) && results.declaredTests() === 0;
    channel.send({
      type: "end",
      failure: cutBySource ? `${exiter.file} ended the process before any test ran` : failure,
    });
  });
}

if (threads.isMainThread) start();
