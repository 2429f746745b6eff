import { basename } from "node:path";
import type { TestResult } from "../runners/runner.ts";
import { unique } from "../support/collections.ts";
import { SetupError } from "../support/errors.ts";
import { listSome } from "../support/text.ts";
import type { Snapshot } from "../target/snapshot.ts";

const manifests = /^(package\.json|pyproject\.toml|setup\.(py|cfg)|tox\.ini|Pipfile|.*requirements.*\.(txt|in))$/;
const notFound = /No module named '(\w+)'|Cannot find (?:module|package) '((?:@[\w.-]+\/)?\w[\w.-]*)/;

/**
 * Where nothing passes and every failure is a declared dependency that is not installed, no patch could be judged.
 * A module that no manifest names may be a misspelt import, which a patch can fix.
 */
export function refuseIfNotInstalled(results: readonly TestResult[], base: Snapshot, wasInstalled = false): void {
  const failures = results.filter(({ outcome }) => outcome === "failed");
  if (failures.length === 0 || results.some(({ kind, outcome }) => kind === "test" && outcome === "passed")) return;
  const simplified = (name: string): string => name.toLowerCase().replaceAll("-", "_");
  const declared = [...base.paths].filter((path) => manifests.test(basename(path))).map((path) => base.text(path));
  const words = new Set(simplified(declared.join("\n")).match(/[\w@/.]+/g));
  const isDeclared = (name: string): boolean =>
    ["", "py", "python_"].some((prefix) => words.has(prefix + simplified(name)));
  const missing = failures.map(({ message }) => notFound.exec(message)?.slice(1).find(Boolean) ?? "");
  if (!missing.every((name) => name !== "" && isDeclared(name))) return;
  const advice = wasInstalled
    ? "List it among the project's test dependencies, or install them yourself and run with --no-install."
    : "Pass --install, or install the project's dependencies and run again.";
  throw new SetupError(
    "missing_dependency",
    `The tests need ${listSome(unique(missing))}, which this environment lacks. ${advice}`,
  );
}
