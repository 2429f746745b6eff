import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { formatPatch } from "../../src/patch/format.ts";
import { Scratch } from "../../src/support/scratch.ts";
import { attempt, describe } from "./attempt.ts";
import { chooseBugs, idOf } from "./bugs.ts";
import { isRight, passesHeldBackTests, passesHiddenTest } from "./oracle.ts";
import { copyBroken, type Prepared, prepare, theFix } from "./prepare.ts";

/*
 * Checks the benchmark itself, with no search: `node bench/search/rehearse.ts [PACKAGE or ID]...` after a build.
 * The unseen tests must tell the bug from the maintainers' fix, and that fix must come out verified and right.
 * `--oracle-only` leaves out the second, slower half.
 */

function faultsOfOracle(prepared: Prepared, scratch: Scratch): string[] {
  const { bug, fixedSource } = prepared;
  const project = copyBroken(prepared, scratch.folder());
  const faults: string[] = [];
  if (passesHiddenTest(prepared, project)) faults.push("the hidden test passes with the bug");
  if (bug.heldBack.length > 0 && passesHeldBackTests(prepared, project))
    faults.push("the held-back tests pass with the bug");
  writeFileSync(join(project, bug.fixed.file), fixedSource);
  if (!passesHiddenTest(prepared, project)) faults.push("the hidden test fails with the fix");
  if (!passesHeldBackTests(prepared, project)) faults.push("the held-back tests fail with the fix");
  return faults;
}

function proposalsOf(prepared: Prepared, scratch: Scratch): string {
  const folder = scratch.folder();
  writeFileSync(join(folder, "fix.patch"), formatPatch([theFix(prepared)]));
  return folder;
}

const { values, positionals } = parseArgs({ options: { "oracle-only": { type: "boolean" } }, allowPositionals: true });
for (const bug of chooseBugs(positionals)) {
  const scratch = new Scratch();
  try {
    const prepared = await prepare(bug);
    const faults = faultsOfOracle(prepared, scratch);
    console.log(`${idOf(bug)}: ${faults.join("; ") || "the unseen tests tell the bug from the fix"}`);
    if (faults.length > 0) process.exitCode = 1;
    if (values["oracle-only"]) continue;
    const row = await attempt(prepared, ["--proposals", proposalsOf(prepared, scratch)], scratch);
    console.log(describe(row));
    if (!isRight(row.judgement)) process.exitCode = 1;
  } finally {
    scratch.remove();
  }
}
