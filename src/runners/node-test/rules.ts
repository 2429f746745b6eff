import { basename } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { FileChange, FileState } from "../../patch/change.ts";
import type { Snapshot } from "../../target/snapshot.ts";
import { type HarnessRules, standsOverTests } from "../runner.ts";
import { importsNodeTest, isTestByName, type Plan } from "./plan.ts";
import { manifestOf, testScripts } from "../javascript/scripts.ts";

/** What CommonJS tries for `require("./name")`, in order. */
const endings = ["", ".js", ".json", ".node", "/package.json", "/index.js", "/index.json"];

export function nodeTestRules(base: Snapshot, plan: Plan): HarnessRules {
  const preloads = new Set(plan.invocations.flatMap((invocation) => invocation.preloads));
  return {
    holdsTests: (path, text) =>
      /\.(test|spec)\.[cm]?[jt]sx?$/.test(path) || (isTestByName(path) && importsNodeTest(text())),
    isSupport: (path) => path.endsWith(".snapshot"),
    reconfigures(change, patched, baseRun) {
      const name = basename(change.path);
      const isAFixture = (): boolean =>
        /(^|\/)(tests?|_*fixtures?_*|examples?)\//.test(change.path) && !standsOverTests(change.path, baseRun);
      if (preloads.has(change.path)) return "the test script loads it before every test file";
      if (/^(\.npmrc|\.yarnrc(\.yml)?|node\.config\.json|\.pnpmfile\.cjs)$/.test(name) && !isAFixture())
        return "it changes how the test script is run";
      if (
        name === "package.json" &&
        !isDeepStrictEqual(runnerSettings(change.before), runnerSettings(change.after)) &&
        !isAFixture()
      ) {
        return "it changes the test script";
      }
      return shadowing(change, base, patched);
    },
  };
}

function runnerSettings(file: FileState | undefined): unknown {
  const manifest = manifestOf(file);
  return [testScripts(manifest), manifest.workspaces, manifest.config];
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
  const isLookedUp = rival && (rival.includes("/index.") || path.endsWith(".js") === false || isTestByName(path));
  return isLookedUp ? `it would be loaded in place of ${rival}` : undefined;
}
