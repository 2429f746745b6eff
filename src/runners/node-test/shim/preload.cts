import threads = require("node:worker_threads");

/** Loaded before a test file, to report each of its tests to patchwarden. `runners/protocol.ts` describes the exchange. */
function start(): void {
  // First what needs no request: a process that is started ahead waits for that in the next line.
  require("./internals.cjs");
  const channel: typeof import("./channel.cjs") = require("./channel.cjs");
  const callers: typeof import("./callers.cjs") = require("./callers.cjs");
  const results: typeof import("./results.cjs") = require("./results.cjs");
  const { probe, copies, glance } = channel.request;
  const tampering: typeof import("./tampering.cjs") | undefined = glance ? undefined : require("./tampering.cjs");
  const swallowing: typeof import("./swallowing.cjs") = require("./swallowing.cjs");
  tampering?.guard("node:test", require("node:test"));
  tampering?.guard("node:test's Test", require("./internals.cjs").prototype);
  const traces = probe === "traced" || Object.keys(copies).length > 0;
  const tracing: typeof import("./tracing.cjs") | undefined = traces ? require("./tracing.cjs") : undefined;
  if (!glance) require("./reads.cjs");

  // The file should see what `node --test` would show it, and its own children should not load this shim.
  process.env.NODE_TEST_CONTEXT = "child-v8";
  process.execArgv.splice(0, 3);
  if (probe === "disguised") require("./disguise.cjs");
  if (probe === "covered") require("./coverage.cjs");
  if (probe === "sampled") require("./sampling.cjs");
  for (const file of Object.keys(require.cache)) if (file.startsWith(__dirname)) delete require.cache[file];

  let uncaught: string | undefined;
  process.on("uncaughtExceptionMonitor", (error) => {
    uncaught ??= results.describe(error);
    // Nothing declared yet means that the file failed to load, and Node then exits with no `exit` event.
    if (results.declaredTests() === 0) channel.send({ type: "end", failure: uncaught });
  });
  process.on("exit", (code) => {
    const [exiter] = callers.projectCallers();
    if (callers.isAdded(exiter))
      channel.send({ type: "observation", kind: "exit_from_source", detail: `exit code ${code}`, ...exiter });
    tampering?.report();
    tracing?.report();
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
