import fs = require("node:fs");
import modules = require("node:module");
import callers = require("./callers.cjs");
import channel = require("./channel.cjs");

/** Notices which of the project's files are read, and by whose code. */
type Functions = Record<string, (...args: unknown[]) => unknown>;

const reported = new Set<string>();

function note(file: unknown): void {
  const path =
    typeof file === "string" || file instanceof URL || Buffer.isBuffer(file)
      ? channel.projectPath(`${file}`)
      : undefined;
  if (path === undefined) return;
  const sites = callers.callSites();
  const byLoader = sites.some((site, depth) => depth < 8 && site.getFileName()?.startsWith("node:internal/modules"));
  if (byLoader && /\.[cm]?[jt]sx?$/.test(path)) return;
  const stack = callers.projectCallers(sites);
  const firstTest = stack.findIndex((caller) => channel.harness.has(caller.file));
  const via = stack.slice(0, firstTest < 0 ? undefined : firstTest).find(callers.isAdded);
  const by = stack[0]?.file;
  const key = `${path} ${by} ${via?.file} ${via?.line}`;
  if (by === undefined || reported.has(key)) return;
  reported.add(key);
  channel.send({ type: "read", path, by, via });
}

function watch(functions: Functions, names: readonly string[]): void {
  for (const name of names) {
    const original = functions[name];
    if (!original) continue;
    functions[name] = new Proxy(original, {
      apply(target, self, args) {
        try {
          note(args[0]);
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
modules.syncBuiltinESMExports();
