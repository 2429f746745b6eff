import { basename } from "node:path";
import { foldersAbove } from "../../support/places.ts";

const testName = /(^|\/)(test|test-[^/]+|[^/]+[._-]test)\.[cm]?[jt]s$/;

/** As `node --test` has it. */
export function isTestByName(path: string, typeScript = true): boolean {
  const runnable = typeScript ? /(?<!\.d)\.[cm]?[jt]s$/ : /\.[cm]?js$/;
  return (
    runnable.test(path) &&
    !path.split("/").includes("node_modules") &&
    (testName.test(path) || foldersAbove(path).some((folder) => basename(folder) === "test"))
  );
}

export function hasTestSuffix(path: string): boolean {
  return /\.(test|spec)\.[cm]?[jt]sx?$/.test(path);
}

/** Code that any of the runners might take for a test, by its name or its folder. */
export function mayHoldTests(path: string): boolean {
  return /(?<!\.d)\.[cm]?[jt]sx?$/.test(path) && /(^|[/._-])(tests?|specs?)([/._-]|$)/.test(path);
}

export function importsPackage(text: string, name: string): boolean {
  return new RegExp(`(require\\(|from|import)\\s*["']${name}["']`).test(text);
}

export function importsNodeTest(text: string): boolean {
  return /["']node:test["']/.test(text);
}

/** Whether the text calls a runner's globals. A plain script may have a `test` function of its own. */
export function callsGlobals(text: string): boolean {
  return (
    /^[ \t]*(describe|it|test|suite)(\.\w+)*[(`]/m.test(text) &&
    !/\b(function|const|let|var)\s+(describe|it|test|suite)\b/.test(text) &&
    !importsNodeTest(text)
  );
}
