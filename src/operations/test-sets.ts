import { dirname, join } from "node:path";
import type { TestSet } from "../referee/baseline.ts";
import { declaresTests, detectSuite, noTestsFound } from "../runners/detect.ts";
import type { Suite } from "../runners/runner.ts";
import { commandSuite } from "../runners/script/command.ts";
import { scriptSuite } from "../runners/script/index.ts";
import type { Workshop } from "../runners/workshop.ts";
import { SetupError } from "../support/errors.ts";
import type { Sealed } from "../target/sealed.ts";
import { type Snapshot, textOf } from "../target/snapshot.ts";
import type { RunOptions } from "./options.ts";
import type { Pinned } from "./pin.ts";

/** Works out how to run the public tests and the sealed ones. */
export function chooseTests(
  pinned: Pinned,
  options: RunOptions,
  workshop: Workshop,
  racing = false,
): { publicTests: TestSet; sealedTests: TestSet | undefined } {
  const { base, sealed, script, target } = pinned;
  const wallSeconds = racing ? options.maxWallSeconds : undefined;
  const [timeoutMs, wallMs] = [options.timeout, wallSeconds].map((seconds) => seconds && Math.ceil(seconds * 1000));
  const suiteOf = suiteChooser(options, workshop);
  const suite = script ? scriptSuite(script.path, undefined, workshop) : suiteOf(base);
  const sealedTests = sealed && { ...sealedSet(sealed, suite, pinned, workshop, suiteOf), timeoutMs, wallMs };
  if (suite) return { publicTests: { suite, overlay: [], timeoutMs, wallMs }, sealedTests };
  if (!sealedTests) throw noTestsFound(target.name);
  return { publicTests: { suite: sealedTests.suite, overlay: [], files: [], timeoutMs, wallMs }, sealedTests };
}

type SuiteOf = (files: Snapshot) => Suite | undefined;

/** The test command is the operator's alone: no file of the project, and so no patch, can set it. */
function suiteChooser({ testCmd: command, junit, runner, publicTest }: RunOptions, workshop: Workshop): SuiteOf {
  if (command === undefined && junit !== undefined)
    throw new SetupError("usage_error", "--junit names the report that --test-cmd writes. Give the command too.");
  if (command === undefined) return (files) => detectSuite(files, workshop, runner);
  if (runner !== undefined || publicTest !== undefined)
    throw new SetupError("usage_error", "--test-cmd, --runner and --public-test each say how to test. Give only one.");
  const knownIn: SuiteOf = (files) => {
    try {
      return detectSuite(files, workshop);
    } catch (error) {
      // That runner cannot work here, which may be just why there is a command.
      if (error instanceof SetupError) return undefined;
      throw error;
    }
  };
  return (files) => commandSuite({ command, junit, known: knownIn(files) }, files, workshop);
}

function sealedSet(
  sealed: Sealed,
  own: Suite | undefined,
  { base, artifact }: Pinned,
  workshop: Workshop,
  suiteOf: SuiteOf,
): Omit<TestSet, "timeoutMs"> {
  const [lone] = sealed.isSingleFile ? sealed.files : [];
  const text = textOf(lone?.after);
  if (lone && (!declaresTests(lone.path, text) || (artifact !== undefined && text.includes("argv")))) {
    const path = !sealed.inside && base.read(lone.path) ? `sealed_${lone.path}` : lone.path;
    return { suite: scriptSuite(path, artifact, workshop), overlay: [{ ...lone, path }] };
  }
  // A lone file from outside goes among the project's tests, where its fixtures and relative imports are.
  const existing = [...base.paths].filter((path) => own?.rules.holdsTests(path, () => base.text(path)));
  const [busiest] = [...Map.groupBy(existing, dirname)].sort(([, a], [, b]) => b.length - a.length);
  const overlay = lone && !sealed.inside ? [{ ...lone, path: join(busiest?.[0] ?? "", lone.path) }] : sealed.files;
  const suite = suiteOf(base.with(overlay));
  if (!suite) throw noTestsFound(sealed.source);
  const isTest = ({ path, after }: Sealed["files"][number]): boolean =>
    suite.rules.holdsTests(path, () => textOf(after)) || declaresTests(path, textOf(after));
  const files = overlay.filter(isTest).map(({ path }) => path);
  // Sealed data with no tests of its own is read by the project's, and a command cannot run a part of its tests.
  return { suite, overlay, files: files.length > 0 && suite.script === undefined ? files : undefined };
}
