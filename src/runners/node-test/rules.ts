import type { Snapshot } from "../../target/snapshot.ts";
import { hasTestSuffix, importsNodeTest, isTestByName } from "../javascript/files.ts";
import { changeToPackage } from "../javascript/rules.ts";
import type { HarnessRules } from "../runner.ts";
import type { Plan } from "./plan.ts";

export function nodeTestRules(base: Snapshot, plan: Plan): HarnessRules {
  const preloads = new Set(plan.invocations.flatMap((invocation) => invocation.preloads));
  return {
    holdsTests: (path, text) => hasTestSuffix(path) || (isTestByName(path) && importsNodeTest(text())),
    isSupport: (path) => path.endsWith(".snapshot"),
    reconfigures: (change, patched, baseRun) =>
      preloads.has(change.path)
        ? "the test script loads it before every test file"
        : changeToPackage(change, { base, patched, baseRun }),
  };
}
