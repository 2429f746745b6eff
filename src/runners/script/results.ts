import { basename, extname, relative, resolve } from "node:path";
import type { Execution } from "../../sandbox/sandbox.ts";
import { once, remembered } from "../../support/collections.ts";
import { mebibyte } from "../../support/units.ts";
import type { Snapshot } from "../../target/snapshot.ts";
import { resultByExitCode } from "../interruptions.ts";
import { type TestResult, wholeFile } from "../runner.ts";
import type { Workshop } from "../workshop.ts";
import { type Account, mostTests, type Reported, tooLarge } from "./reported.ts";
import { isNamedLikeTests } from "./rules.ts";

export const commandId = "command";
const mostNameLength = 256 * mebibyte;

/** With no account, the command is the one test. With one, it is the group around them all, and comes last. */
export function resultsOf(
  given: Account | undefined,
  execution: Execution,
  files: Snapshot,
  { limits, target }: Workshop,
): TestResult[] {
  const account = given && (fits(given) ? given : tooLarge);
  const whole = resultByExitCode(wholeFile(commandId, "", account ? "group" : "test"), execution, limits);
  if (!account) return [whole];
  const fileOf = fileFinder(files, target.folder);
  const claim = idClaimer();
  const tests = account.tests.map((test): TestResult => {
    const id = claim(test.path.join("::"));
    const { outcome, message, durationMs } = test;
    return { ...wholeFile(id, fileOf(test), "test"), outcome, message, durationMs };
  });
  if (whole.interruption) return [...tests, whole];
  // A bad exit code that no failed test accounts for is a failure that the report has missed.
  const isUnexplained = whole.outcome === "failed" && !tests.some(({ outcome }) => outcome === "failed");
  const message = [...account.faults.slice(0, 10), ...(isUnexplained ? [whole.message] : [])].join("\n");
  return [...tests, { ...whole, outcome: message ? "failed" : "passed", message, byExitCode: undefined }];
}

/** A suite's name is repeated in the id of each test inside it. */
function fits({ tests }: Account): boolean {
  const lengthOf = ({ path }: Reported): number => path.reduce((sum, name) => sum + name.length, 0);
  return tests.length <= mostTests && tests.reduce((sum, test) => sum + lengthOf(test), 0) <= mostNameLength;
}

/** Numbers a name that is taken, as the shims do. */
function idClaimer(): (name: string) => string {
  const taken = new Map([[commandId, 1]]);
  return (name) => {
    let [id, nth] = [name, taken.get(name) ?? 1];
    while (taken.has(id)) id = `${name} #${++nth}`;
    taken.set(id, 1).set(name, nth);
    return id;
  };
}

/** The file that the report gives, or else the one test file that the class is named after. */
function fileFinder(files: Snapshot, folder: string): (test: Reported) => string {
  const byStem = once(() =>
    Map.groupBy([...files.paths].filter(isNamedLikeTests), (path) => basename(path, extname(path))),
  );
  const ofClass = remembered((name: string): string => {
    const found = name.split(/[.$\\]|::/).flatMap((part) => byStem().get(part) ?? []);
    return found.length === 1 ? (found[0] ?? "") : "";
  });
  const inProject = remembered((path: string) => relative(folder, resolve(folder, path)));
  return ({ file, path: [around = "", ...rest] }) => {
    if (!file && rest.length === 0) return "";
    const given = inProject(file ?? around);
    return files.has(given) && (file || isNamedLikeTests(given)) ? given : ofClass(around);
  };
}
