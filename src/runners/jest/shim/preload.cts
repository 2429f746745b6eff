import path = require("node:path");
import threads = require("node:worker_threads");
import launcher = require("../../javascript/shim/launcher.cjs");

/** Starts the project's Jest in this one process, with the shim around each test file. */
function start(): void {
  const name = path.basename(process.argv[1] ?? "");
  const home = launcher.find(name);
  const fromHome = home && require("node:module").createRequire(home.program);
  const jest = home && launcher.find("jest", fromHome);
  const channel: typeof import("../../javascript/shim/channel.cjs") = require("../../javascript/shim/channel.cjs");
  const ending: typeof import("../../javascript/shim/ending.cjs") = require("../../javascript/shim/ending.cjs");
  if (!home || !jest) return void ending.lacks(name);
  const probes: typeof import("../../javascript/shim/probes.cjs") = require("../../javascript/shim/probes.cjs");
  const files: typeof import("./files.cjs") = require("./files.cjs");

  // Jest wants a file for each of these, and is given the shim's own objects when it loads them.
  const [reporter, filter] = [path.join(__dirname, "files.cjs"), __filename];
  launcher.intercept((request, load) => {
    if (request === reporter) return files.Reporter;
    if (request === filter) return files.filterFor(jest.major);
    const isFramework = /\/(jest-circus\/(build\/)?runner|jest-jasmine2\/build\/index)\.js$/.test(request);
    return isFramework ? files.around(load(), request.includes("jest-circus/")) : load();
  });
  const { cache = "", glance } = channel.request;
  // Create React App's own program only starts this script.
  launcher.redirect(name === "jest" ? home.program : path.join(home.folder, "scripts/test.js"), [
    ...["--ci", "--runInBand", "--forceExit", "--bail=0", "--passWithNoTests"],
    ...["--coverage=false", "--watchAll=false", "--watchman=false"],
    `--cacheDirectory=${path.join(channel.root, cache)}`,
    `--filter=${filter}`,
    ...[...(glance ? [] : ["default"]), reporter].map((one) => `--reporters=${one}`),
  ]);
  ending.reportAtExit(probes.noteExit);
  launcher.hideShim();
}

if (threads.isMainThread) start();
