import { z } from "zod";
import type { FileChange } from "../patch/change.ts";
import { changesFromFiles } from "../patch/whole-files.ts";
import type { Exhibit } from "../proposers/adviser.ts";
import { proposalFrom } from "../proposers/proposer.ts";
import type { Referee } from "../referee/referee.ts";
import type { SuiteRun } from "../runners/runner.ts";
import { unique } from "../support/collections.ts";
import type { Parsed } from "../support/json.ts";
import { isWithin } from "../support/places.ts";
import { isSecretPath } from "../target/secrets.ts";

export const testFileFields = { path: z.string(), content: z.string() };

export const testFileForm = `- path: a new file, placed and named like the project's other tests, so that its runner collects it.
- content: the whole file. Import the project as its other tests do. Use no network, clock or chance.`;

const mostTestBytes = 100_000;
/** A few small tests have no need of the whole suite's allowance. */
const patienceMs = 10_000;
/** Each test that hangs costs the whole wait. */
const mostInterruptions = 3;

/** Why a new test file would not be run, if it would not. */
export function whyNoTestCanBeAdded({ suite, brief }: Referee): string | undefined {
  return suite.script !== undefined || brief.publicTests.files
    ? "The project has no public suite of a known runner to add a test to"
    : undefined;
}

/** One of the project's own test files, to show where tests go and how they import. */
export function exampleTest({ brief: { base }, targets, baseline, harness }: Referee): Exhibit[] {
  const path = unique([...targets, ...baseline.run.results].map(({ file }) => file)).find(
    (file) => base.has(file) && harness.roleOf(file) === "tests" && !isSecretPath(file, () => base.text(file)),
  );
  return path ? [{ name: `existing test file ${path}`, text: base.text(path) }] : [];
}

/** The file as a change to the base, provided that it is a new test file and nothing more. */
export function placeTest(
  { brief: { base, target, sealedPath }, suite, baseline }: Referee,
  file: { readonly path: string; readonly content: string },
): Parsed<FileChange> {
  if (Buffer.byteLength(file.content) > mostTestBytes) return { problem: `The file is over ${mostTestBytes} bytes` };
  const { changes, faults } = proposalFrom(() => changesFromFiles([file], base));
  if (faults?.[0]) return { problem: faults[0].message.replace(/\.$/, "") };
  const [change] = changes;
  if (!change || change.before) return { problem: `${file.path} exists already, and the test must be a new file` };
  const { path } = change;
  if (target.isHidden(path) || target.isGenerated(path) || (sealedPath && isWithin(path, sealedPath)))
    return { problem: `${path} is not open to new files` };
  if (!suite.rules.holdsTests(path, () => file.content) || suite.rules.isSupport(path))
    return { problem: `${suite.name} would not take ${path} for a file of tests` };
  const effect = suite.rules.reconfigures(change, base.with([change]), baseline.run);
  return effect ? { problem: `${path} cannot be added: ${effect}` } : { value: change };
}

/** Runs that file alone, over the base with these changes. No sealed test is in the sandbox. */
export function runTest(
  { baseline, brief }: Referee,
  test: FileChange,
  changes: readonly FileChange[],
): Promise<SuiteRun> {
  const interrupted = new Set<string>();
  return baseline.runOn(brief.base.with([...changes, test]), {
    selection: { files: [test.path] },
    patienceMs: brief.publicTests.timeoutMs ?? patienceMs + baseline.durationMs,
    survives: (id) => interrupted.add(id).size < mostInterruptions,
  });
}
