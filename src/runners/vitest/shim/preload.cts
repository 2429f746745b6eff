import children = require("node:child_process");
import modules = require("node:module");
import path = require("node:path");
import threads = require("node:worker_threads");
import launcher = require("../../javascript/shim/launcher.cjs");

/** Starts the project's Vitest. The tests run in its workers, so each of those is handed the request and the channel. */
function start(): void {
  const home = launcher.find("vitest");
  const channel: typeof import("../../javascript/shim/channel.cjs") = require("../../javascript/shim/channel.cjs");
  const ending: typeof import("../../javascript/shim/ending.cjs") = require("../../javascript/shim/ending.cjs");
  if (!home) return void ending.lacks("vitest");
  if (home.major < 1) ending.giveUp("patchwarden cannot follow a Vitest older than version 1");

  const { fork } = children;
  Reflect.set(children, "fork", (...[entry, args, options]: Parameters<typeof fork>) => {
    if (!/\/(tinypool\/dist\/|vitest\/dist\/workers\/)/.test(String(entry))) return fork(entry, args, options);
    const output = options?.stdio === "pipe" ? "pipe" : "inherit";
    const env = { ...options?.env, PATCHWARDEN_VITEST: home.folder };
    const worker = fork(entry, args, { ...options, env, stdio: ["pipe", output, output, "ipc", 3] });
    channel.handOver(worker, 4);
    // Vitest would go on to the next file, or wait for ever, and so hide which test took the worker down.
    worker.on("exit", (code) => {
      if (!worker.killed && code !== 0) process.exit(code ?? 1);
    });
    return worker;
  });
  modules.syncBuiltinESMExports();

  Reflect.set(globalThis, Symbol.for("patchwarden.reporter"), require("./steering.cjs").Reporter);
  launcher.redirect(home.program, [
    ...["--run", "--coverage.enabled=false", "--passWithNoTests"],
    ...(channel.request.glance ? [] : ["--reporter=dot"]),
    `--reporter=${path.join(__dirname, "reporter.mjs")}`,
  ]);
  ending.reportAtExit();
  launcher.hideShim();
}

if (threads.isMainThread) start();
