import children = require("node:child_process");
import modules = require("node:module");
import path = require("node:path");
import url = require("node:url");
import threads = require("node:worker_threads");
import launcher = require("../../javascript/shim/launcher.cjs");

/** Starts the project's Mocha with the shim inside. */
function start(): void {
  const home = launcher.find("mocha");
  const hasOwnModules = process.execArgv.includes("esm");
  // First what needs no request: a process that is started ahead waits for that in the next line.
  if (home && !hasOwnModules) require(home.folder);
  const channel: typeof import("../../javascript/shim/channel.cjs") = require("../../javascript/shim/channel.cjs");
  const ending: typeof import("../../javascript/shim/ending.cjs") = require("../../javascript/shim/ending.cjs");
  if (!home) return void ending.lacks("mocha");
  const callers: typeof import("../../javascript/shim/callers.cjs") = require("../../javascript/shim/callers.cjs");
  const probes: typeof import("../../javascript/shim/probes.cjs") = require("../../javascript/shim/probes.cjs");
  const loading: typeof import("./loading.cjs") = require("./loading.cjs");
  const running: typeof import("./running.cjs") = require("./running.cjs");

  if (!channel.request.isHandedOver) {
    launcher.redirect(home.program, ["--exit", ...(home.major >= 8 ? ["--no-parallel", "--no-watch"] : [])]);
    // Mocha starts itself anew where its settings hold flags for Node.
    const { spawn } = children;
    Reflect.set(children, "spawn", (...given: Parameters<typeof spawn>) => {
      const [program, args] = given;
      const [, , caller] = callers.callSites();
      if (![home.program, url.pathToFileURL(home.program).href].includes(caller?.getFileName() ?? ""))
        return spawn(...given);
      const child = spawn(program, ["--require", __filename, ...args], { stdio: ["pipe", 1, 2, 3] });
      channel.handOver(child, 3);
      ending.finish("handed_over");
      return child;
    });
    modules.syncBuiltinESMExports();
  }
  const follow = (loaded: { default?: unknown }): void => {
    // From version 12 on, it is an ES module.
    for (const part of [loading, running]) part.follow((loaded.default ?? loaded) as never);
  };
  if (hasOwnModules) {
    process.argv.push("--require", path.join(__dirname, "late.cjs"));
    process.once("patchwarden:mocha", (load) => follow(load(home.folder)));
  } else follow(require(home.folder));
  ending.reportAtExit((code) => {
    probes.noteExit(code);
    probes.report();
  });
  launcher.hideShim();
  probes.enterRealm(globalThis);
}

if (threads.isMainThread) start();
