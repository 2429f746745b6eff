import util = require("node:util");
import callers = require("../../javascript/shim/callers.cjs");
import canaries = require("../../javascript/shim/canaries.cjs");
import channel = require("../../javascript/shim/channel.cjs");
import ending = require("../../javascript/shim/ending.cjs");
import ledger = require("../../javascript/shim/ledger.cjs");
import probes = require("../../javascript/shim/probes.cjs");
import state = require("../../javascript/shim/state.cjs");

/** Follows tape's tests by their own events, so nothing that is printed counts. */
interface Assertion {
  readonly ok: boolean;
  readonly name?: string;
  readonly skip?: unknown;
  readonly todo?: unknown;
  readonly error?: Error;
}

interface Test extends NodeJS.EventEmitter {
  readonly name: string;
  readonly _skip: unknown;
  readonly _todo: unknown;
  readonly _timeout?: number;
  readonly _cb?: (test: Test) => unknown;
  ended: boolean;
  run(): void;
  end(): void;
  ok(value: unknown): void;
  equal(actual: unknown, expected: unknown): void;
  deepEqual(actual: unknown, expected: unknown): void;
}

interface Results extends NodeJS.EventEmitter {
  readonly tests: Test[];
  push(test: Test): void;
}

type TestClass = new (name: string, options: object, body: Test["_cb"]) => Test;

const files = new Map<string, object>();
/** Outermost first. */
const running: Test[] = [];

/** The file that is being loaded, though a helper in another may be what calls tape. */
function declaringFile(): object {
  const sites = callers.callSites();
  const loader = sites.findIndex((site) => site.getFileName()?.startsWith("node:internal/modules"));
  const file = callers.projectCallers(loader < 0 ? sites : sites.slice(0, loader)).at(-1)?.file ?? "";
  files.set(file, files.get(file) ?? ledger.fileNode(file));
  return files.get(file) as object;
}

function errorOf(assertion: Assertion): unknown {
  const values = ["expected", "actual"].flatMap((side) =>
    side in assertion ? [`${side}: ${util.inspect(Reflect.get(assertion, side)).replace(/\n\s+at .*/g, "")}`] : [],
  );
  return { name: "AssertionError", message: [assertion.name, ...values].join("\n"), stack: assertion.error?.stack };
}

/** `node` is the test that the ledger knows; in a second round, `test` is a copy of it. */
function watch(test: Test, node: Test = test, failParent?: (error: unknown) => void): void {
  let failure: unknown;
  const fail = (error: unknown): void => {
    failure ??= error;
    if (test.ended && !ledger.isUnderWay(node)) ledger.settle(node, "failed", failure);
    failParent?.(error);
  };
  test.once("prerun", () => {
    running.push(test);
    ledger.begin(node);
  });
  test.on("test", (subtest: Test) => {
    ledger.enrol(subtest, node, subtest.name, "test");
    watch(subtest, subtest, fail);
  });
  test.on("result", (result: Assertion | string) => {
    if (typeof result !== "string" && !result.ok && !result.skip && !result.todo) fail(errorOf(result));
  });
  test.on("thrown", fail);
  test.prependOnceListener("end", () => {
    if (running.includes(test)) running.splice(running.indexOf(test), 1);
    // tape checks the plan just after this event.
    const { _plan: plan, assertCount } = Object(test);
    if (plan !== undefined && plan !== assertCount && !test._skip)
      fail(`it planned ${plan} assertions, and made ${assertCount}`);
    const kept = test._todo ? "expected_failure" : test._skip || !test._cb ? "skipped" : "passed";
    ledger.settle(node, failure === undefined ? kept : "failed", failure);
    if (failure !== undefined && !failParent) state.report(ledger.nameOf(node)?.unit ?? "", [test._cb]);
  });
}

/** tape's assertions do not throw, so each of these has to be heard to fail. */
function canaryFor(Class: TestClass, title: string): Test {
  const [a, b] = canaries.twoNumbers();
  const canary = new Class(title, {}, (test) => {
    let heard = 0;
    test.on("result", ({ ok }: Assertion) => {
      heard += ok ? 0 : 1;
    });
    test.ok(a === b);
    test.equal(a, b);
    test.deepEqual({ value: a }, { value: b });
    ledger.settle(canary, heard === 3 ? "failed" : "passed");
    test.end();
  });
  return canary;
}

/** tape would end the process here, and leave the other tests without a result. */
function abandon(error: unknown): void {
  const test = running.at(-1);
  test?.emit("thrown", error);
  test?.end();
  if (test && !test.ended) test.emit("end");
}

function follow(Class: TestClass, prototype: Results): void {
  const { push } = prototype;
  const { probe, selection } = channel.request;
  const awaited = selection?.until && new Set(selection.until);
  let own: Results | undefined;
  prototype.push = function (this: Results, test) {
    own ??= this.once("done", () => {
      ending.finish();
      void probes.sampling?.tryAll();
    });
    // Any other harness is one that a test has made.
    if (this !== own) return push.call(this, test);
    const file = declaringFile();
    const name = ledger.enrol(test, file, test.name, "test");
    const isChosen = ledger.isChosen(name) && ledger.isFileWanted(name.file) && awaited?.size !== 0;
    awaited?.delete(name.id);
    if (!isChosen || ledger.isDone(name.id)) return void Object.assign(test, { ended: true });
    watch(test);
    const before = this.tests.length;
    push.call(this, test);
    const title = test._skip ? undefined : ledger.canaryAfter(test, test.name);
    if (title === undefined) return undefined;
    const canary = canaryFor(Class, title);
    ledger.enrolCanary(canary, name);
    if (probe !== "again") return void this.tests.push(canary);
    const twin = new Class(test.name, { timeout: test._timeout, todo: test._todo }, test._cb);
    watch(twin, test);
    return void this.tests.unshift(...this.tests.splice(before), twin, canary);
  };

  const { run } = Class.prototype as Test;
  Class.prototype.run = function (this: Test) {
    try {
      run.call(this);
    } catch (error) {
      if (running.at(-1) !== this) throw error;
      abandon(error);
    }
  };
  process.on("uncaughtException", (error) => {
    if (process.listenerCount("uncaughtException") > 1) return;
    console.error(error);
    if (running.length > 0) return abandon(error);
    ending.fail(error);
    process.exit(1);
  });
  process.on("beforeExit", () => {
    if (running.length > 0) setImmediate(abandon, "it never ended");
  });
}

export = { follow };
