import modules = require("node:module");
import callers = require("./callers.cjs");
import channel = require("./channel.cjs");

/** Hides the signs of a test run from the lines that the patch adds, and from nothing else. */
type Formatter = (error: Error, sites: NodeJS.CallSite[]) => unknown;

function patchIsAsking(): boolean {
  return callers.isAdded(callers.projectCallers()[0]);
}

function isTestFile(file: string | symbol): boolean {
  return channel.harness.has(channel.projectPath(String(file)) ?? "");
}

function isTestSite(site: NodeJS.CallSite): boolean {
  const file = site.getFileName() ?? "";
  return /test_runner|async_hooks/.test(file) || file.startsWith(__dirname) || isTestFile(file);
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
  /(^|_)test(s|ing)?(_|$)/i.test(name) || /^test(ing)?$/i.test(value ?? "");
const signs = new Map(Object.entries(process.env).filter(isSign));
const isHidden = (env: NodeJS.ProcessEnv, name: string | symbol): boolean =>
  typeof name === "string" && signs.has(name) && signs.get(name) === env[name] && patchIsAsking();

process.env = new Proxy(process.env, {
  get: (env, name) => (isHidden(env, name) ? undefined : Reflect.get(env, name)),
  has: (env, name) => !isHidden(env, name) && name in env,
  ownKeys: (env) => Reflect.ownKeys(env).filter((name) => !isHidden(env, name)),
  set: (env, name, value) => Reflect.set(env, name, value),
});
const app = `${channel.root}/app.js`;
mask(process, "argv", [process.execPath, app]);
mask(process, "execArgv", []);
Object.defineProperty(process, "moduleLoadList", { value: [] });

// A test file also shows as `require.main`, as a module's parent and in `require.cache`.
const loader = modules as unknown as { prototype: { load(file: string): void }; _cache: Record<string, unknown> };
const { load } = loader.prototype;
loader.prototype.load = function (this: { filename: string }, file) {
  if (isTestFile(file)) {
    this.filename = file;
    for (const name of ["filename", "id"]) mask(this, name, app);
    mask(this, "path", channel.root);
  }
  load.call(this, file);
};
loader._cache = new Proxy(loader._cache, {
  ownKeys: (cache) => Reflect.ownKeys(cache).filter((file) => !(isTestFile(file) && patchIsAsking())),
});

const plain: Formatter = (error, sites) => [Error.prototype.toString.call(error), ...sites].join("\n    at ");
const withoutTests =
  (format: Formatter): Formatter =>
  (error, sites) => {
    const asked = callers.isAdded(callers.projectCallers(sites)[0]);
    return format(error, asked ? sites.filter((site) => !isTestSite(site)) : sites);
  };
let formatter = withoutTests(Error.prepareStackTrace ?? plain);
Object.defineProperty(Error, "prepareStackTrace", {
  configurable: true,
  get: () => formatter,
  set(next: Formatter | undefined) {
    formatter = withoutTests(next ?? plain);
  },
});
modules.syncBuiltinESMExports();
