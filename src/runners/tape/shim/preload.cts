import path = require("node:path");
import threads = require("node:worker_threads");
import launcher = require("../../javascript/shim/launcher.cjs");

/** Loaded before tape's own program, or before a script that loads the test files itself. */
function start(): void {
  const home = launcher.find("tape");
  // First what needs no request: a process that is started ahead waits for that in the next line.
  const [test, results] = ["test", "results"].map((name) => home && require(path.join(home.folder, "lib", name)));
  const channel: typeof import("../../javascript/shim/channel.cjs") = require("../../javascript/shim/channel.cjs");
  const ending: typeof import("../../javascript/shim/ending.cjs") = require("../../javascript/shim/ending.cjs");
  if (!home) return void ending.lacks("tape");
  const probes: typeof import("../../javascript/shim/probes.cjs") = require("../../javascript/shim/probes.cjs");
  const tests: typeof import("./tests.cjs") = require("./tests.cjs");

  const { forceFiles, selection } = channel.request;
  const forced = forceFiles ? selection?.files.map((file) => path.join(channel.root, file)) : undefined;
  if (forced || process.argv[1] === path.resolve("tape")) launcher.redirect(home.program, forced ?? []);
  tests.follow(test, results.prototype);
  probes.tampering?.guard("tape's Test", test.prototype);
  probes.tampering?.guard("tape's Results", results.prototype);
  ending.reportAtExit((code) => {
    probes.noteExit(code);
    probes.report();
  });
  launcher.hideShim();
  probes.enterRealm(globalThis);
}

if (threads.isMainThread) start();
