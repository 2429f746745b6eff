import arranging = require("../../javascript/shim/arrange.cjs");
import canaries = require("../../javascript/shim/canaries.cjs");
import channel = require("../../javascript/shim/channel.cjs");
import ending = require("../../javascript/shim/ending.cjs");
import launcher = require("../../javascript/shim/launcher.cjs");
import ledger = require("../../javascript/shim/ledger.cjs");
import probes = require("../../javascript/shim/probes.cjs");
import state = require("../../javascript/shim/state.cjs");
import loading = require("./loading.cjs");

/** Follows Mocha's runner by its events. A hook that fails there fails its suite, whose other tests never run. */
interface Node {
  readonly title: string;
  readonly type?: "test" | "hook";
  readonly file?: string;
  readonly root?: boolean;
  readonly parent?: Node;
  readonly pending?: boolean;
  readonly suites?: Node[];
  readonly tests?: Node[];
  readonly fn?: unknown;
  readonly ctx?: object;
  clone(): Node;
  afterAll(hook: (this: { timeout(ms: number): void }) => unknown): void;
}

interface Runner {
  readonly suite: Node;
  readonly test?: Node;
  emit(event: string, node?: Node, error?: unknown): boolean;
  hooks(name: string, suites: unknown, done: () => void): void;
  run(...args: unknown[]): unknown;
}

/** It is loaded here so as to be guarded before any of the project's code has run. */
function projectsChai(): object | undefined {
  try {
    const { dependencies, devDependencies } = launcher.fromProject("./package.json");
    return (devDependencies?.chai ?? dependencies?.chai) ? launcher.fromProject("chai") : undefined;
  } catch {
    return undefined;
  }
}

const chai = channel.request.glance ? undefined : projectsChai();
const hookless = new WeakSet<Node>();

const tree: arranging.Tree<Node> = {
  titleOf: ({ title }) => String(title),
  childrenOf: ({ tests, suites }) => suites && [...(tests ?? []), ...suites],
  setChildren(suite, children) {
    const tests = children.filter((child) => !child.suites);
    // Every test is to have a result, and that of its first try.
    Object.assign(suite, { tests, suites: children.filter((child) => child.suites), _bail: false });
    for (const test of tests) Object.defineProperty(test, "_retries", { get: () => 0, set() {}, configurable: true });
  },
  isSkipped: ({ pending }) => pending === true,
  canaryLike(test, title, withHooks) {
    const fn = canaries.failingBody(() => ({ chai }));
    const canary = Object.assign(test.clone(), { title, fn, async: 0, sync: true });
    if (!withHooks) hookless.add(canary);
    return canary;
  },
};

/** A hook may declare tests while the run is under way. */
function known(node: Node): Node {
  if (ledger.nameOf(node) || !node.parent) return node;
  const parent = node.parent.root ? loading.fileNodeOf(node) : known(node.parent);
  ledger.enrol(node, parent, node.title, node.suites ? "group" : "test");
  return node;
}

/** What hooks and other tests have left on `this`. */
function sharedWith({ ctx }: Node): unknown[] {
  const fields: unknown[] = [];
  for (const name in ctx) if (!/^(_runnable|test|currentTest)$/.test(name)) fields.push(name, Reflect.get(ctx, name));
  return fields;
}

function hearFailure(runner: Runner, node: Node, error: unknown): void {
  const test = node.type === "test" ? known(node) : ledger.isUnderWay(runner.test) ? runner.test : undefined;
  if (test) ledger.settle(test, "failed", error);
  if (test && !ledger.isCanary(test)) state.report(ledger.nameOf(test)?.unit ?? "", [test.fn, sharedWith(test)]);
  if (node.type === "test") return;
  if (node.parent && !node.parent.root) ledger.settle(known(node.parent), "failed", error);
  else ending.fail(error);
}

function hear(runner: Runner, event: string, node: Node | undefined, error: unknown): void {
  if (event === "start") arranging.arrange(tree, runner.suite, loading.fileNodeOf);
  else if (event === "end") ending.finish();
  else if (!node || node.root) return;
  else if (event === "suite" || event === "test") ledger.begin(known(node));
  else if (event === "pass" || (event === "suite end" && ledger.isUnderWay(node))) ledger.settle(node, "passed");
  else if (event === "pending") ledger.settle(known(node), "skipped");
  else if (event === "fail") hearFailure(runner, node, error);
  else if (event === "test end" && ledger.isUnderWay(node)) ledger.settle(node, "failed", "it never passed");
}

function attach(runner: Runner): void {
  const { emit, hooks } = runner;
  runner.emit = (event, node, error, ...rest) => {
    hear(runner, event, node, error);
    return !ledger.isCanary(node) && emit.call(runner, event, node, error, ...rest);
  };
  runner.hooks = (name, suites, done) =>
    runner.test && hookless.has(runner.test) ? done() : hooks.call(runner, name, suites, done);
  if (!channel.request.sampling?.trials) return;
  runner.suite.afterAll(function () {
    this.timeout(0);
    return probes.sampling?.tryAll();
  });
}

function follow(mocha: Record<"Runner" | "Runnable" | "Test" | "Suite" | "Context", { prototype: Runner }>): void {
  const { prototype } = mocha.Runner;
  const { run } = prototype;
  let isAttached = false;
  prototype.run = function (this: Runner, ...args) {
    // Any later runner is one that a test has made.
    if (!isAttached) attach(this);
    isAttached = true;
    return run.apply(this, args);
  };
  for (const name of ["Runner", "Runnable", "Test", "Suite", "Context"] as const)
    probes.tampering?.guard(`Mocha's ${name}`, mocha[name].prototype);
  if (chai) probes.assertions?.guardChai(chai);
}

export = { follow };
