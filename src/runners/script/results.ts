import { basename, extname, relative, resolve } from "node:path";
import type { Execution } from "../../sandbox/sandbox.ts";
import { groupBy, once, remembered } from "../../support/collections.ts";
import type { Snapshot } from "../../target/snapshot.ts";
import { resultByExitCode } from "../interruptions.ts";
import { type TestResult, wholeFile } from "../runner.ts";
import type { Workshop } from "../workshop.ts";
import type { Account, Reported } from "./reported.ts";
import { isNamedLikeTests } from "./rules.ts";

export const commandId = "command";

/** With no account, the command is the one test. With one, it is the group around them all, and comes last. */
export function resultsOf(
  account: Account | undefined,
  execution: Execution,
  files: Snapshot,
  { limits, target }: Workshop,
): TestResult[] {
  const whole = resultByExitCode(wholeFile(commandId, "", account ? "group" : "test"), execution, limits);
  if (!account) return [whole];
  const fileOf = fileFinder(files, target.folder);
  const seen = new Map<string, number>();
  const tests = account.tests.map((test): TestResult => {
    const name = test.path.join("::");
    const turn = (seen.get(name) ?? 0) + 1;
    seen.set(name, turn);
    const id = turn > 1 || name === commandId ? `${name} #${turn}` : name;
    const { outcome, message, durationMs } = test;
    return { ...wholeFile(id, fileOf(test), "test"), outcome, message, durationMs };
  });
  if (whole.interruption) return [...tests, whole];
  // A bad exit code that no failed test accounts for is a failure that the report has missed.
  const isUnexplained = whole.outcome === "failed" && !tests.some(({ outcome }) => outcome === "failed");
  const message = [...account.faults.slice(0, 10), ...(isUnexplained ? [whole.message] : [])].join("\n");
  return [...tests, { ...whole, outcome: message ? "failed" : "passed", message, byExitCode: undefined }];
}

/** The file that the report gives, or else the one test file that the class is named after. */
function fileFinder(files: Snapshot, folder: string): (test: Reported) => string {
  const byStem = once(() =>
    groupBy([...files.paths].filter(isNamedLikeTests), (path) => basename(path, extname(path))),
  );
  const ofClass = remembered((name: string): string => {
    const found = name.split(/[.$\\]|::/).flatMap((part) => byStem().get(part) ?? []);
    return found.length === 1 ? (found[0] ?? "") : "";
  });
  return ({ file, path: [around = "", ...rest] }) => {
    if (!file && rest.length === 0) return "";
    const given = relative(folder, resolve(folder, file ?? around));
    return files.has(given) && (file || isNamedLikeTests(given)) ? given : ofClass(around);
  };
}
