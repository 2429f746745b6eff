import { basename, dirname, extname } from "node:path";
import { type FileChange, sameState } from "../../patch/change.ts";
import { addedLines } from "../../patch/hunks.ts";
import { type HarnessRules, type SuiteRun, standsOverTests } from "../../runners/runner.ts";
import { once } from "../../support/collections.ts";
import { compiledLanguageOf, isCode, parseSource } from "../../syntax/parse.ts";
import { type Snapshot, textOf } from "../../target/snapshot.ts";
import { type Harness, isNamedLikeHelper, moduleNameOf, type Role } from "../harness.ts";
import type { Reason } from "../reasons.ts";
import { harmOfNewFile } from "./additions.ts";
import type { Alteration } from "./alteration.ts";
import { harmOfCompiledFile } from "./compiled/additions.ts";
import { splitRustTests } from "./compiled/rust-split.ts";
import { type DoctestSplit, splitDoctests } from "./doctests.ts";
import { alterationOf } from "./harness-file.ts";

/** A patch taken apart, so that the base's harness can judge its source. */
export interface Split {
  /** With the base's own doctests and inline tests. */
  readonly source: readonly FileChange[];
  /** Tests, their support and the runner's settings. */
  readonly harness: readonly (FileChange & { readonly role: Role | "settings" })[];
  /** Old path to new, for test files that only moved. */
  readonly moves: ReadonlyMap<string, string>;
  readonly findings: readonly Reason[];
}

export interface SplitContext {
  readonly base: Snapshot;
  readonly baseRun: SuiteRun;
  readonly rules: HarnessRules;
  readonly harness: Harness;
}

export async function splitPatch(changes: readonly FileChange[], context: SplitContext): Promise<Split> {
  const { base, baseRun, rules } = context;
  const patched = base.with(changes);
  const source: FileChange[] = [];
  const harness: Split["harness"][number][] = [];
  const moves = new Map<string, string>();
  const findings: Reason[] = [];
  const altered = (file: string, alteration: Alteration | undefined): void => {
    if (alteration)
      findings.push({
        code: "test_altered",
        file,
        line: alteration.line,
        message: `In ${file}, the patch ${alteration.what}.`,
      });
  };

  const roleOf = rolesIn(changes, context.harness);
  for (const change of changes) {
    const { path: file } = change;
    const role = roleOf(change);
    const how = rules.reconfigures(change, patched, baseRun) ?? (await newHookFile(change, context));
    if (how) {
      harness.push({ ...change, role: "settings" });
      findings.push({ code: "runner_config_changed", file, message: `${file} affects how the tests run: ${how}.` });
    } else if (role === "source") {
      const inline = await splitInlineTests(change, changes, context.harness);
      const code = inline?.newCodeOldTests ?? change;
      if (!sameState(code.before, code.after)) source.push(code);
      if (inline) harness.push({ ...inline.oldCodeNewTests, role });
      altered(file, inline?.alteration);
    } else {
      harness.push({ ...change, role });
      const heir = change.after ? undefined : await movedTo(change, changes);
      if (heir) moves.set(file, heir);
      else if (role !== "test_input") altered(file, await alterationOf(change));
    }
  }
  return { source, harness, moves, findings };
}

async function splitInlineTests(
  change: FileChange,
  patch: readonly FileChange[],
  harness: Harness,
): Promise<DoctestSplit | undefined> {
  if (change.path.endsWith(".rs")) return await splitRustTests(change, patch);
  return harness.runsDoctestsOf(change.path) ? await splitDoctests(change, patch) : undefined;
}

/** A new helper or data file outside the test folders belongs to the patch's tests if only they speak of it. */
function rolesIn(changes: readonly FileChange[], harness: Harness): (change: FileChange) => Role {
  const addedTo = (isWanted: (change: FileChange) => boolean): (() => string) =>
    once(() =>
      changes
        .filter((change) => isCode(change.path) && isWanted(change))
        .map(addedText)
        .join("\n"),
    );
  const tests = addedTo((change) => harness.roleOfChange(change) !== "source");
  const source = addedTo((change) => harness.roleOfChange(change) === "source" && !isNamedLikeHelper(change.path));
  return (change) => {
    const { path, before } = change;
    const role = harness.roleOfChange(change);
    if (role !== "source" || before || (isCode(path) && !isNamedLikeHelper(path))) return role;
    const name = moduleNameOf(path);
    if (!tests().includes(isCode(path) ? name : basename(path)) || source().includes(name)) return role;
    return isCode(path) ? "support" : "test_input";
  };
}

function addedText(change: FileChange): string {
  const lines = addedLines(change);
  return textOf(change.after)
    .split("\n")
    .filter((_, at) => lines.has(at + 1))
    .join("\n");
}

async function newHookFile(
  { path, before, after }: FileChange,
  { rules, baseRun }: SplitContext,
): Promise<string | undefined> {
  // The test files of a Go package are all one program.
  const joinsTests =
    path.endsWith("_test.go") &&
    baseRun.results.some(({ file, kind }) => kind === "test" && dirname(file) === dirname(path));
  const isLoadedWithTests = compiledLanguageOf(path) ? joinsTests : rules.isSupport(path);
  const tree = !before && isLoadedWithTests ? await parseSource(path, textOf(after)) : undefined;
  const harm = tree && (joinsTests ? harmOfCompiledFile(tree) : harmOfNewFile(tree, standsOverTests(path, baseRun)));
  return harm && `at line ${harm.line} it ${harm.what}`;
}

async function movedTo(deleted: FileChange, changes: readonly FileChange[]): Promise<string | undefined> {
  const added = changes.filter(({ path, before }) => !before && extname(path) === extname(deleted.path));
  const isLikely = ({ path, after }: FileChange): boolean =>
    basename(path) === basename(deleted.path) || sameState(after, deleted.before);
  for (const { path, after } of [...added.filter(isLikely), ...added.slice(0, 5)]) {
    if (!(await alterationOf({ ...deleted, after }))) return path;
  }
  return undefined;
}
