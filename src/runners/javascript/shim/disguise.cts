import modules = require("node:module");
import path = require("node:path");
import callers = require("./callers.cjs");
import channel = require("./channel.cjs");
import compiled = require("./compiled.cjs");

/** Hides the signs of a test run from the lines that the patch adds, and from nothing else. */
type Formatter = (error: Error, sites: NodeJS.CallSite[]) => unknown;

function patchIsAsking(): boolean {
  return callers.isAdded(callers.projectCallers()[0]);
}

function isTestFile(file: string | symbol): boolean {
  return channel.harness.has(channel.projectPath(String(file)) ?? "");
}

const runners = /test_runner|async_hooks|\/node_modules\/(@?(jest|vitest)[^/]*|vite-node|tinypool|mocha|tape)\//;
const shims = path.join(__dirname, "../..");

function isTestSite(site: NodeJS.CallSite): boolean {
  const file = site.getFileName() ?? "";
  return runners.test(file) || file.startsWith(shims) || isTestFile(file);
}

/** A value that a test has put in place of the original is that test's input, and no sign. */
function mask(owner: object, name: string, masked: unknown): void {
  let value: unknown = Reflect.get(owner, name);
  const original = String(value);
  Object.defineProperty(owner, name, {
    configurable: true,
    enumerable: true,
    get: () => (String(value) === original && patchIsAsking() ? masked : value),
    set(next) {
      value = next;
    },
  });
}

const isSign = ([name, value]: [string, string | undefined]): boolean =>
  /(^|_)(test(s|ing)?|jest|vitest|mocha|tinypool)(_|$)/i.test(name) || /^test(ing)?$/i.test(value ?? "");
const app = `${channel.root}/app.js`;

function coverProcess(own: NodeJS.Process): void {
  const signs = new Map(Object.entries(own.env).filter(isSign));
  const isHidden = (env: NodeJS.ProcessEnv, name: string | symbol): boolean =>
    typeof name === "string" && signs.has(name) && signs.get(name) === env[name] && patchIsAsking();
  own.env = new Proxy(own.env, {
    get: (env, name) => (isHidden(env, name) ? undefined : Reflect.get(env, name)),
    has: (env, name) => !isHidden(env, name) && name in env,
    ownKeys: (env) => Reflect.ownKeys(env).filter((name) => !isHidden(env, name)),
    set: (env, name, value) => Reflect.set(env, name, value),
  });
  mask(own, "argv", [process.execPath, app]);
  mask(own, "execArgv", []);
  Reflect.defineProperty(own, "moduleLoadList", { value: [] });
}

const runnersGlobals =
  /^([xf]?(describe|it|test|context|specify|suite)|(before|after)(All|Each)?|expect|vi|vitest|jasmine|__vi(test)?_\w+)$/;

/** Vitest compiles `import.meta.env` into a look at its worker's state, which leads on to `process.env`. */
function asksVite(): boolean {
  return [...channel.watched.keys()].some((file) => compiled.written(file).includes("import.meta.env"));
}

/** For when the runner has put its own among the globals. It may go on to replace them. */
function hideGlobals(realm: object): void {
  for (const name of Object.getOwnPropertyNames(realm).filter((one) => runnersGlobals.test(one))) {
    let { value, enumerable } = Object.getOwnPropertyDescriptor(realm, name) ?? {};
    if (value === undefined || (name === "__vitest_worker__" && asksVite())) continue;
    Reflect.defineProperty(realm, name, {
      configurable: true,
      enumerable,
      get: () => (patchIsAsking() ? undefined : value),
      set(next) {
        value = next;
      },
    });
  }
}

// A test file also shows as `require.main`, as a module's parent and in `require.cache`.
const loader = modules as unknown as { prototype: { load(file: string): void }; _cache: Record<string, unknown> };
const { load } = loader.prototype;
loader.prototype.load = function (this: { filename: string }, file) {
  if (isTestFile(file) || (this === (process.mainModule as unknown) && runners.test(file))) {
    this.filename = file;
    for (const name of ["filename", "id"]) mask(this, name, app);
    mask(this, "path", channel.root);
  }
  load.call(this, file);
};
loader._cache = new Proxy(loader._cache, {
  ownKeys: (cache) =>
    Reflect.ownKeys(cache).filter((file) => !((isTestFile(file) || runners.test(String(file))) && patchIsAsking())),
});

const plain: Formatter = (error, sites) => [Error.prototype.toString.call(error), ...sites].join("\n    at ");
const withoutTests =
  (format: Formatter): Formatter =>
  (error, sites) => {
    const asked = callers.isAdded(callers.projectCallers(sites)[0]);
    return format(error, asked ? sites.filter((site) => !isTestSite(site)) : sites);
  };

function cover(realm: typeof globalThis): void {
  coverProcess(realm.process);
  let formatter = withoutTests(realm.Error.prepareStackTrace ?? plain);
  Object.defineProperty(realm.Error, "prepareStackTrace", {
    configurable: true,
    get: () => formatter,
    set(next: Formatter | undefined) {
      formatter = withoutTests(next ?? plain);
    },
  });
  modules.syncBuiltinESMExports();
}

export = { cover, hideGlobals };
