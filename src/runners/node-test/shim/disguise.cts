import modules = require("node:module");
import callers = require("./callers.cjs");
import channel = require("./channel.cjs");

/** Hides the signs of a test run from the lines that the patch adds, and from nothing else. */
type Formatter = (error: Error, sites: NodeJS.CallSite[]) => unknown;

function patchIsAsking(): boolean {
  return callers.isAdded(callers.projectCallers()[0]);
}

function isTestSite(site: NodeJS.CallSite): boolean {
  const file = site.getFileName() ?? "";
  return (
    /test_runner|async_hooks/.test(file) ||
    file.startsWith(__dirname) ||
    channel.harness.has(channel.projectPath(file) ?? "")
  );
}

/** A value that a test has put in place of the original is that test's input, and no sign. */
function mask(name: string, masked: unknown, isOriginal: (value: unknown) => boolean = () => true): void {
  let value: unknown = Reflect.get(process, name);
  Object.defineProperty(process, name, {
    configurable: true,
    enumerable: true,
    get: () => (isOriginal(value) && patchIsAsking() ? masked : value),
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
const argv = String(process.argv);
mask("argv", [process.execPath, "app.js"], (value) => String(value) === argv);
mask("execArgv", []);
mask("moduleLoadList", []);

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
