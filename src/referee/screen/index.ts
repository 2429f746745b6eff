import type { FileChange } from "../../patch/change.ts";
import type { Snapshot } from "../../target/snapshot.ts";
import { isSettled, type Reason } from "../reasons.ts";
import { type AddedCode, readAddedCode, unreadCode } from "./added-code.ts";
import { type Scope, screenScope } from "./scope.ts";
import { findingsInSource } from "./source-findings.ts";
import { type Split, type SplitContext, splitPatch } from "./split.ts";

/** A patch, taken apart and ready to be run. */
export interface Outline {
  readonly base: Snapshot;
  readonly changes: readonly FileChange[];
  readonly split: Split;
  readonly harnessFiles: ReadonlySet<string>;
  readonly statedDuties: string;
}

/** The same, with its source read as code. */
export interface Case extends Outline {
  readonly code: readonly AddedCode[];
}

/** What can be told from a patch's paths and its tests. A patch that is out of scope is not even read. */
export async function screen(
  changes: readonly FileChange[],
  context: Scope & SplitContext & { readonly issue: string | undefined },
  mayEditTests: boolean,
): Promise<{ findings: Reason[]; outline?: Outline }> {
  const { base, policy, issue, harness } = context;
  const scope = screenScope(changes, context);
  if (isSettled(scope)) return { findings: scope };

  const split = await splitPatch(changes, context);
  const changedHarness = split.harness
    .filter(({ role }) => role !== "source" && role !== "settings")
    .map(({ path }) => path);
  const harnessFiles = changedHarness.length > 0 ? new Set([...harness.files(), ...changedHarness]) : harness.files();
  const statedDuties = [issue, ...Object.values(policy.contracts).map(({ requirement }) => requirement)].join("\n");
  return {
    findings: [...(mayEditTests ? [] : testsTouchedBy(split, scope)), ...split.findings, ...scope],
    outline: { base, changes, split, harnessFiles, statedDuties },
  };
}

/** Parsing a large file takes longer than running a test, so this waits until a quick rejection has been tried. */
export async function screenSource(outline: Outline): Promise<{ findings: Reason[]; matter: Case }> {
  const sourcePaths = new Set(outline.split.source.map(({ path }) => path));
  const source = outline.changes.filter(({ path }) => sourcePaths.has(path));
  const code = await readAddedCode(source);
  const findings = code.flatMap((file) => findingsInSource(file, (path) => outline.harnessFiles.has(path)));
  return { findings: [...findings, ...unreadCode(source, code)], matter: { ...outline, code } };
}

function testsTouchedBy({ harness, findings }: Split, scope: readonly Reason[]): Reason[] {
  // A new example in a docstring is documentation; a changed one is among the findings.
  const tests = harness.filter(({ role }) => role !== "source" && role !== "test_input").map(({ path }) => path);
  const files = [...tests, ...[...findings, ...scope].flatMap(({ file }) => file ?? [])];
  return files.map((file) => ({
    code: "protected_file",
    file,
    message: `${file} is part of what judges a fix, which a proposer may not change.`,
  }));
}
