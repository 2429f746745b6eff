import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

/** Vitest loads this in each worker, before the project's files, for the class that is to run the tests. */
const home = process.env.PATCHWARDEN_VITEST ?? "";
delete process.env.PATCHWARDEN_VITEST;
const require = createRequire(import.meta.url);
const load = (file: string): Promise<Record<string, never>> => import(pathToFileURL(file).href);

const vitest = await load(join(home, "dist/index.js"));
const manifest = join(home, "package.json");
// Vitest 5 has taken that package in.
const tasks =
  require(manifest).dependencies["@vitest/runner"] && (await load(createRequire(manifest).resolve("@vitest/runner")));
const base = vitest.TestRunner ?? (await load(join(home, "dist/runners.js"))).VitestTestRunner;
const worker: typeof import("./worker.cjs") = require("./worker.cjs");
const runner: unknown = worker.runnerOver(base as never, vitest as never, tasks as never);

export default runner;
