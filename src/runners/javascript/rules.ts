import { basename } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { FileChange, FileState } from "../../patch/change.ts";
import type { Snapshot } from "../../target/snapshot.ts";
import { type SuiteRun, standsOverTests } from "../runner.ts";
import { isTestByName } from "./files.ts";
import { manifestOf } from "./manifest.ts";
import { testScripts } from "./scripts.ts";

/** What CommonJS tries for `require("./name")`, in order; and with a compiler, what it goes on to. */
const endings = ["", ".js", ".json", ".node", ".ts", ".tsx", "/package.json", "/index.js", "/index.json", "/index.ts"];
const managersSettings = /^(\.npmrc|\.yarnrc(\.yml)?|node\.config\.json|\.pnpmfile\.cjs|lerna\.json)$/;

interface Context {
  readonly base: Snapshot;
  readonly patched: Snapshot;
  readonly baseRun: SuiteRun;
  /** The script that runs the tests, where that is not `test`. */
  readonly script?: string;
  /** The runner's own keys in `package.json`. */
  readonly keys?: readonly string[];
}

export function isAFixture(path: string, baseRun: SuiteRun): boolean {
  return /(^|\/)(tests?|_*fixtures?_*|examples?)\//.test(path) && !standsOverTests(path, baseRun);
}

/** How a change alters the tests by way of npm or of Node's own loading, whatever the runner. */
export function changeToPackage(
  change: FileChange,
  { base, patched, baseRun, script, keys = [] }: Context,
): string | undefined {
  const name = basename(change.path);
  const differsIn = (read: (file: FileState | undefined) => unknown): boolean =>
    !isDeepStrictEqual(read(change.before), read(change.after));
  if (isAFixture(change.path, baseRun)) return shadowing(change, base, patched);
  if (managersSettings.test(name)) return "it changes how the test script is run";
  if (name === "package.json") {
    if (differsIn((file) => scriptSettings(file, script))) return "it changes the test script";
    const key = keys.find((one) => differsIn((file) => manifestOf(file)[one]));
    if (key) return `it changes the settings under "${key}"`;
  }
  return shadowing(change, base, patched);
}

function scriptSettings(file: FileState | undefined, script: string | undefined): unknown {
  const manifest = manifestOf(file);
  return [testScripts(manifest, script), manifest.workspaces, manifest.config];
}

function shadowing({ path, before }: FileChange, base: Snapshot, patched: Snapshot): string | undefined {
  if (before) return undefined;
  const rivals = endings.flatMap((ending, rank) => {
    const stem = path.slice(0, path.length - ending.length);
    return path.endsWith(ending) ? endings.slice(rank + 1).map((later) => stem + later) : [];
  });
  const rival = rivals.find(
    (other) => base.paths.has(other) && patched.paths.has(other) && !other.endsWith("/package.json"),
  );
  const isLookedUp = rival && (/\/index\.|\.tsx?$/.test(rival) || path.endsWith(".js") === false || isTestByName(path));
  return isLookedUp ? `it would be loaded in place of ${rival}` : undefined;
}
