import { dirname, join } from "node:path";
import type { TestSet } from "../referee/baseline.ts";
import { declaresTests, detectSuite, noTestsFound } from "../runners/detect.ts";
import type { Suite } from "../runners/runner.ts";
import { scriptSuite } from "../runners/script/index.ts";
import type { Workshop } from "../runners/workshop.ts";
import { groupBy } from "../support/collections.ts";
import type { Sealed } from "../target/sealed.ts";
import { textOf } from "../target/snapshot.ts";
import type { RunOptions } from "./options.ts";
import type { Pinned } from "./pin.ts";

/** Works out how to run the public tests and the sealed ones. */
export function chooseTests(
  pinned: Pinned,
  options: RunOptions,
  workshop: Workshop,
): { publicTests: TestSet; sealedTests: TestSet | undefined } {
  const { base, sealed, script, target } = pinned;
  const [timeoutMs, wallMs] = [options.timeout, options.maxWallSeconds].map(
    (seconds) => seconds && Math.ceil(seconds * 1000),
  );
  const suite = script ? scriptSuite(script.path, undefined, workshop) : detectSuite(base, workshop, options.runner);
  const sealedTests = sealed && { ...sealedSet(sealed, suite, pinned, workshop, options.runner), timeoutMs, wallMs };
  if (suite) return { publicTests: { suite, overlay: [], timeoutMs, wallMs }, sealedTests };
  if (!sealedTests) throw noTestsFound(target.folder);
  return { publicTests: { suite: sealedTests.suite, overlay: [], files: [], timeoutMs, wallMs }, sealedTests };
}

function sealedSet(
  sealed: Sealed,
  own: Suite | undefined,
  { base, artifact }: Pinned,
  workshop: Workshop,
  runner: string | undefined,
): Omit<TestSet, "timeoutMs"> {
  const [lone] = sealed.isSingleFile ? sealed.files : [];
  const text = textOf(lone?.after);
  if (lone && (!declaresTests(lone.path, text) || (artifact !== undefined && text.includes("argv")))) {
    const path = !sealed.inside && base.read(lone.path) ? `sealed_${lone.path}` : lone.path;
    return { suite: scriptSuite(path, artifact, workshop), overlay: [{ ...lone, path }] };
  }
  // A lone file from outside goes among the project's tests, where its fixtures and relative imports are.
  const existing = [...base.paths].filter((path) => own?.rules.holdsTests(path, () => base.text(path)));
  const [busiest] = [...groupBy(existing, dirname)].sort(([, a], [, b]) => b.length - a.length);
  const overlay = lone && !sealed.inside ? [{ ...lone, path: join(busiest?.[0] ?? "", lone.path) }] : sealed.files;
  const suite = detectSuite(base.with(overlay), workshop, runner);
  if (!suite) throw noTestsFound(sealed.source);
  const isTest = ({ path, after }: Sealed["files"][number]): boolean =>
    suite.rules.holdsTests(path, () => textOf(after)) || declaresTests(path, textOf(after));
  const files = overlay.filter(isTest).map(({ path }) => path);
  // Sealed data with no tests of its own is read by the project's.
  return { suite, overlay, files: files.length > 0 ? files : undefined };
}
