import channel = require("../../javascript/shim/channel.cjs");
import compiled = require("../../javascript/shim/compiled.cjs");
import ending = require("../../javascript/shim/ending.cjs");
import ledger = require("../../javascript/shim/ledger.cjs");
import probes = require("../../javascript/shim/probes.cjs");
import circus = require("./circus.cjs");
import jasmine = require("./jasmine.cjs");

/** Follows Jest from one test file to the next. Each has a realm and a registry of modules to itself. */
type Load = (path: string, ...rest: unknown[]) => unknown;
type Framework = (...args: [object, ProjectConfig, circus.Environment, Runtime, string]) => Promise<unknown>;

interface ProjectConfig {
  readonly setupFiles: readonly string[];
  readonly setupFilesAfterEnv: readonly string[];
}

interface Runtime {
  requireModule: Load;
  unstable_importModule?: Load;
  /** From a late Jest 30 on. */
  readonly jestGlobals?: object;
}

interface FileResult {
  readonly testExecError?: { readonly message?: string; readonly stack?: string };
  readonly failureMessage?: string;
}

let file: object = {};
let thrown: unknown;

/** A reporter hears of a file even where its environment or a set-up file fails, and no test is ever declared. */
class Reporter {
  onTestStart({ path, context }: { path: string; context: { config: ProjectConfig } }): void {
    [file, thrown] = [ledger.fileNode(channel.relativePath(path) ?? path), undefined];
    channel.noteSetUp([...context.config.setupFiles, ...context.config.setupFilesAfterEnv]);
    ledger.begin(file);
  }

  onTestResult(_test: unknown, { testExecError: error, failureMessage }: FileResult): void {
    // This run may have left all of the file's tests out.
    if (!error || error.message?.startsWith("Your test suite must contain at least one test"))
      ledger.settle(file, "passed");
    else ledger.settle(file, "failed", thrown ?? (error.message || error.stack || failureMessage));
  }

  onRunComplete(): void {
    ending.finish();
  }

  getLastError(): void {}
}

function filterFor(major: number): (paths: string[]) => Promise<object> {
  return async (paths) => {
    const wanted = paths.filter((path) => ledger.isFileWanted(channel.relativePath(path) ?? path));
    // With no file to run, Jest tells no reporter that it has finished.
    if (wanted.length === 0) ending.finish();
    return { filtered: major >= 30 ? wanted : wanted.map((test) => ({ test })) };
  };
}

/** Calls `ready` once the framework has set up its globals, and is about to load the project's first file. */
function beforeFirstFile(runtime: Runtime, paths: readonly string[], ready: () => void): void {
  let isReady = false;
  for (const name of ["requireModule", "unstable_importModule"] as const) {
    const load = runtime[name];
    runtime[name] = (path, ...rest) => {
      if (!isReady && paths.includes(path)) {
        isReady = true;
        ready();
      }
      return load?.call(runtime, path, ...rest);
    };
  }
}

function watchGlobals(realm: circus.Environment["global"]): void {
  const { matchers } = Object(Reflect.get(realm, Symbol.for("$$jest-matchers-object")));
  if (matchers) probes.assertions?.watchComparisons(matchers, ([actual]) => actual);
  if (matchers) probes.tampering?.guard("expect's matchers", matchers);
  if (realm.expect) probes.assertions?.guardExpect(realm.expect);
  probes.tampering?.guard("globalThis", realm, ["expect", "test", "it", "describe"]);
  probes.disguise?.hideGlobals(realm);
}

/** Every module is handed `jest` as if it were a global. */
function withholdJestObject(runtime: Runtime): void {
  const [owner, name] = runtime.jestGlobals
    ? [runtime.jestGlobals, "jestObjectFor"]
    : [runtime, "_createJestObjectFor"];
  const create: Load | undefined = Reflect.get(owner, name);
  Reflect.set(owner, name, (path: string) => {
    const changed = channel.projectPath(path) ?? "";
    const added = channel.watched.get(changed);
    const lines = added ? compiled.written(changed).split("\n") : [];
    const mentions = lines.flatMap((line, row) => (/^(?!\s*(\/\/|\/?\*)).*\bjest\b/.test(line) ? [row + 1] : []));
    return mentions.length > 0 && mentions.every((line) => added?.has(line)) ? undefined : create?.call(owner, path);
  });
}

/** Puts the shim around jest-circus or jest-jasmine2, whichever the project has chosen. */
function around(loaded: unknown, isCircus: boolean): Framework {
  const run: Framework = Object(loaded).default ?? loaded;
  return async (...args) => {
    const [, config, environment, runtime, path] = args;
    probes.enterRealm(environment.global);
    if (probes.disguise) withholdJestObject(runtime);
    if (isCircus) circus.follow(environment, file);
    beforeFirstFile(runtime, [...config.setupFilesAfterEnv, path], () => {
      if (!isCircus) jasmine.follow(environment.global, file);
      watchGlobals(environment.global);
    });
    try {
      const result = await run(...args);
      await probes.sampling?.tryAll();
      return result;
    } catch (error) {
      thrown = error;
      throw error;
    } finally {
      probes.report();
    }
  };
}

export = { Reporter, filterFor, around };
