import channel = require("../../javascript/shim/channel.cjs");
import failures = require("../../javascript/shim/failures.cjs");
import probes = require("../../javascript/shim/probes.cjs");
import internals = require("./internals.cjs");
import registry = require("./registry.cjs");

import type { Outcome } from "../../protocol.ts" with { "resolution-mode": "import" };

type Test = internals.Test;

const { prototype, root } = internals;
const { run, postRun } = prototype;
const now = performance.now.bind(performance);
const startedAt = new WeakMap<Test, number>();
const reported = new WeakSet<Test>();
const tally = { failures: 0 };

function isDeclared(node: Test): boolean {
  return node.parent !== null && !node.filtered;
}

function outcomeOf(node: Test): Outcome {
  const failed = !node.passed && !(registry.isSuite(node) && node.error?.failureType === "subtestsFailed");
  if (node.isTodo || node.expectFailure) return "expected_failure";
  if (failed) return "failed";
  return node.skipped ? "skipped" : "passed";
}

prototype.run = function (this: Test) {
  if (!isDeclared(this)) return run.call(this);
  const { name, part } = registry.entryOf(this);
  startedAt.set(this, now());
  probes.sampling?.nextTest();
  if (part === "real") {
    channel.send({ type: "start", test: name });
    probes.coverage?.enter(name.unit);
  } else if (!this.skipped) {
    // A skipped test sets off no hooks, so the project's own tests see no difference. A canary's body still runs.
    // In a probe the hooks do run for it, in case one of them is what blunts the assertions.
    this.skipped = part === "left_out" || channel.request.probe !== "again";
    this.report = () => {};
    if (part === "left_out") this.fn = () => {};
  } else reported.add(this);
  return run.call(this);
};

prototype.postRun = function (this: Test, error) {
  if (!isDeclared(this) || reported.has(this)) return postRun.call(this, error);
  reported.add(this);
  const { name, part } = registry.entryOf(this);
  if (part !== "real") {
    if (part === "canary")
      channel.send({ type: "canary", file: name.file, outcome: this.passed ? "passed" : "failed" });
    [this.passed, this.error] = [true, null];
    return postRun.call(this, error);
  }
  probes.coverage?.blame(name.unit, this.error);
  if (name.id === name.unit) probes.coverage?.leave(name.unit);
  // A failed subtest fails its parent inside `postRun`, but by the end of it the next test may have begun.
  const subtestFailed = !registry.isSuite(this) && this.subtests.some((one) => !one.passed && !one.isTodo);
  const own = outcomeOf(this);
  const outcome = own === "passed" && subtestFailed ? "failed" : own;
  const message =
    outcome === "passed"
      ? ""
      : own === "passed"
        ? "a subtest failed"
        : failures.describe(this.error) || (this.message ?? "");
  const durationMs = Math.round((now() - (startedAt.get(this) ?? now())) * 100) / 100;
  if (outcome === "failed") tally.failures += 1;
  channel.send({ type: "result", test: name, outcome, message, durationMs });
  return postRun.call(this, error);
};

export = { tally, declaredTests: (): number => root.subtests.length };
