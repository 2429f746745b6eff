import children = require("node:child_process");
import fs = require("node:fs");
import modules = require("node:module");
import threads = require("node:worker_threads");
import launcher = require("../../javascript/shim/launcher.cjs");

/** Vite bundles its settings into `node_modules`, and turns elsewhere only if denied. A linked one is read-only here. */
function denyVitesFolder(): void {
  const { mkdir } = fs.promises;
  Reflect.set(fs.promises, "mkdir", async (...args: Parameters<typeof mkdir>) => {
    const [, above] = /^(.*)\/\.vite-temp\/?$/.exec(String(args[0])) ?? [];
    if (above)
      await fs.promises.access(above, fs.constants.W_OK).catch((error) => Promise.reject({ ...error, code: "EACCES" }));
    return await mkdir(...args);
  });
}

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
  denyVitesFolder();
  modules.syncBuiltinESMExports();

  // Vite would want to transform a reporter's file, and may refuse one outside the project.
  Reflect.set(globalThis, "__patchwardenReporter", require("./steering.cjs").Reporter);
  launcher.redirect(home.program, [
    ...["--run", "--coverage.enabled=false", "--passWithNoTests"],
    ...(channel.request.glance ? [] : ["--reporter=dot"]),
    "--reporter=data:text/javascript,export default globalThis.__patchwardenReporter",
  ]);
  // With no file to run, Vitest may tell no reporter that it has finished.
  ending.reportAtExit((code) => code === 0 && ending.finish());
  launcher.hideShim();
}

if (threads.isMainThread) start();
