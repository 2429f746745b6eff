import type { FileChange } from "../../patch/change.ts";
import type { Snapshot } from "../../target/snapshot.ts";
import { isSettled, type Reason } from "../reasons.ts";
import { type AddedCode, readAddedCode } from "./added-code.ts";
import { type Scope, screenScope } from "./scope.ts";
import { findingsInSource } from "./source-findings.ts";
import { type Split, type SplitContext, splitPatch } from "./split.ts";

/** A patch, read and taken apart, ready to be run. */
export interface Case {
  readonly base: Snapshot;
  readonly changes: readonly FileChange[];
  readonly split: Split;
  readonly code: readonly AddedCode[];
  readonly harnessFiles: ReadonlySet<string>;
  readonly statedDuties: string;
}

/** All that can be told without running anything. A patch that is out of scope is not even read. */
export async function screen(
  changes: readonly FileChange[],
  context: Scope & SplitContext & { readonly issue: string | undefined },
  mayEditTests: boolean,
): Promise<{ findings: Reason[]; matter?: Case }> {
  const { base, policy, issue, harness } = context;
  const scope = screenScope(changes, context);
  if (isSettled(scope)) return { findings: scope };

  const split = await splitPatch(changes, context);
  const sourcePaths = new Set(split.source.map(({ path }) => path));
  const code = await readAddedCode(changes.filter(({ path }) => sourcePaths.has(path)));
  const changedHarness = split.harness.filter(({ role }) => role !== "source" && role !== "settings");
  const harnessFiles = new Set([...harness.files(), ...changedHarness.map(({ path }) => path)]);
  const inSource = code.flatMap((file) => findingsInSource(file, (path) => harnessFiles.has(path)));
  const statedDuties = [issue, ...Object.values(policy.contracts).map(({ requirement }) => requirement)].join("\n");
  return {
    findings: [...(mayEditTests ? [] : testsTouchedBy(split, scope)), ...split.findings, ...inSource, ...scope],
    matter: { base, changes, split, code, harnessFiles, statedDuties },
  };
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
