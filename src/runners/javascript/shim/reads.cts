import fs = require("node:fs");
import modules = require("node:module");
import callers = require("./callers.cjs");
import channel = require("./channel.cjs");

/** Notices which of the project's files are read, and by whose code. */
type Functions = Record<string, (...args: unknown[]) => unknown>;

const reported = new Set<string>();

const loaders =
  /^node:internal\/modules|\/node_modules\/(jest-runtime|@jest\/transform|vite-node|vite\/dist\/node\/module-runner)[/.]/;
const settings = /(^|\/)(package|[jt]sconfig.*|babel\.config|\.babelrc)\.json$/;

/** A write to a test's file is as much of a way to its answer as a read, but only the patch's own are of interest. */
function note(file: unknown, isWrite: boolean): void {
  const path =
    typeof file === "string" || file instanceof URL || Buffer.isBuffer(file)
      ? channel.projectPath(`${file}`)
      : undefined;
  if (path === undefined || path.startsWith(`${channel.request.cache}/`)) return;
  const sites = callers.callSites();
  const names = sites.map((site) => site.getFileName() ?? "");
  const asker = names.findIndex((name) => /^(\/|file:)/.test(name) && channel.projectPath(name) !== undefined);
  const loader = names.slice(0, asker < 0 ? undefined : asker).findIndex((name) => loaders.test(name));
  // Of all that a loader and its compiler read, only imported data says anything about the project's code.
  if (loader >= 0 && (loader >= 8 || /\.([cm]?[jt]sx?|map)$/.test(path) || settings.test(path))) return;
  const stack = callers.projectCallers(sites);
  const firstTest = stack.findIndex((caller) => channel.harness.has(caller.file));
  const via = stack.slice(0, firstTest < 0 ? undefined : firstTest).find(callers.isAdded);
  const by = stack[0]?.file;
  const key = `${path} ${by} ${via?.file} ${via?.line}`;
  if (by === undefined || (isWrite && !via) || reported.has(key)) return;
  reported.add(key);
  channel.send({ type: "read", path, by, via });
}

function watch(functions: Functions, names: readonly string[], isWrite = false, pathAt = 0): void {
  for (const name of names) {
    const original = functions[name];
    if (!original) continue;
    functions[name] = new Proxy(original, {
      apply(target, self, args) {
        try {
          note(args[pathAt], isWrite);
        } catch {
          // A bad path is for the real function to refuse, in its own words.
        }
        return Reflect.apply(target, self, args);
      },
    });
  }
}

watch(fs as unknown as Functions, ["readFileSync", "readFile", "openSync", "open", "createReadStream"]);
watch(fs.promises as unknown as Functions, ["readFile", "open"]);
const changes = [
  ["writeFile", "appendFile", "unlink", "rm", "rename", "truncate", "createWriteStream"],
  // These write to their second argument.
  ["rename", "copyFile", "cp"],
];
for (const [pathAt, names] of changes.entries()) {
  watch(fs as unknown as Functions, [...names, ...names.map((name) => `${name}Sync`)], true, pathAt);
  watch(fs.promises as unknown as Functions, names, true, pathAt);
}
modules.syncBuiltinESMExports();
