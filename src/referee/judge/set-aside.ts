import { selectsTest } from "../../policy/patterns.ts";
import type { Policy } from "../../policy/policy.ts";
import type { TestResult } from "../../runners/runner.ts";
import { firstLine } from "../../support/text.ts";
import type { Reason } from "../reasons.ts";
import { isPassingTest } from "./inventory.ts";

export const asideCauses = [
  "known_failure",
  "flaky",
  "needs_network",
  "needs_git_history",
  "needs_program",
  "needs_secret_file",
  "not_named",
] as const;
export type AsideCause = (typeof asideCauses)[number];

export interface Expectations {
  readonly mustPass: readonly string[];
  readonly knownFailures: readonly string[];
  /** The names of the project's files that the sandbox hides as secrets. */
  readonly withheld: readonly string[];
  /** Units whose outcome varies on the base. */
  readonly flaky: ReadonlySet<string>;
}

/** What is asked of a candidate, whichever tests turn out to be flaky. */
export interface Demands extends Omit<Expectations, "flaky"> {
  readonly contracts: Policy["contracts"];
}

/** Named tests and contracts are public ones. */
export function sealedDemands(demands: Demands): Demands {
  return { ...demands, mustPass: [], contracts: {} };
}

const wants: readonly (readonly [AsideCause, RegExp])[] = [
  [
    "needs_network",
    /gaierror|name resolution|Name or service not known|Network is unreachable|ENETUNREACH|ENOTFOUND|EAI_AGAIN|dial tcp.*(lookup |network is unreachable)|UnknownHostException|in offline mode|execute goal \S*:(download|frontend)-maven-plugin/,
  ],
  [
    "needs_git_history",
    /not a git repository|InvalidGitRepositoryError|Command '(\[')?git\b.*exit status 128|Command failed: git /i,
  ],
  [
    "needs_program",
    /FileNotFoundError.*\(while starting a program\)|spawn(Sync)? \S+ ENOENT|: (command )?not found$|exit status 127|executable file not found in \$PATH|Cannot run program/m,
  ],
];

/** Why this failure is not held against a patch, if it is not. */
export function causeToSetAside(
  failure: TestResult,
  { mustPass, knownFailures, withheld, flaky }: Expectations,
): AsideCause | undefined {
  if (flaky.has(failure.unit)) return "flaky";
  if (mustPass.some((name) => concerns(name, failure))) return undefined;
  if (knownFailures.some((name) => selectsTest(name, failure.id))) return "known_failure";
  const absent = /(?:ENOENT|FileNotFoundError).*['/]([^'/]+)'/.exec(failure.message)?.[1];
  if (absent !== undefined && withheld.includes(absent)) return "needs_secret_file";
  // An assertion that merely quotes such words is about the code.
  const want = /^([\w.]*Assertion(Failed)?Error|assert )/.test(failure.message)
    ? undefined
    : wants.find(([, sign]) => sign.test(failure.message));
  return want?.[0] ?? (mustPass.length > 0 ? "not_named" : undefined);
}

/** Where no test passes, and each failure is for want of something, it would be empty to say that nothing got worse. */
export function nothingCouldRun(results: readonly TestResult[], demands: Demands): Reason | undefined {
  const failures = results.filter(({ outcome }) => outcome === "failed");
  const isWanting = (failure: TestResult): boolean =>
    causeToSetAside(failure, { ...demands, flaky: new Set() })?.startsWith("needs_") ?? false;
  const [first] = failures;
  if (!first || results.some(isPassingTest) || !failures.every(isWanting)) return undefined;
  const message = `No test can run in the sandbox, for want of the network, git history, a program or a secret file. Install beforehand what the tests fetch or call, and run again. ${first.id} says: ${firstLine(first.message)}`;
  return { code: "base_cannot_run", test: first.id, message };
}

/** A named test is also held back by a file that fails to load, or a runner that fails to start. */
export function concerns(name: string, result: TestResult): boolean {
  if (selectsTest(name, result.id)) return true;
  return result.kind === "group" && result.outcome === "failed" && (result.file === "" || selectsTest(result.id, name));
}
