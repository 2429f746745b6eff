import asyncHooks = require("node:async_hooks");
import test = require("node:test");

/**
 * The part of node:test's own `Test` class that the shim relies on; the tests check it on each supported Node.
 * A reporter will not do: it hears of a test too late to say which one hung, and cannot choose or repeat tests.
 */
interface Test {
  readonly name: string;
  readonly parent: Test | null;
  readonly subtests: Test[];
  readonly pendingSubtests: unknown[];
  readonly hooks: { before: unknown[] };
  readonly loc?: { readonly file: string; readonly line: number; readonly column: number };
  readonly isTodo: boolean;
  readonly filtered?: boolean;
  readonly expectFailure?: unknown;
  readonly reportedType?: string;
  readonly message?: string | null;
  fn: (...args: unknown[]) => unknown;
  skipped: boolean;
  passed: boolean;
  error: (Error & { failureType?: string }) | null;
  createSubtest(factory: { name: string }, ...args: unknown[]): Test;
  addPendingSubtest(deferred: unknown): void;
  run(): Promise<void>;
  postRun(error?: unknown): void;
  report(): void;
}

/** A `Test` is an async resource, so creating the root one shows it to a hook. */
function captureRoot(): Test {
  let root: Test | undefined;
  const hook = asyncHooks.createHook({
    init(_id, type, _trigger, resource) {
      if (type === "Test") root ??= resource as Test;
    },
  });
  hook.enable();
  test.before(() => {});
  hook.disable();
  if (!root) throw new Error(`patchwarden cannot follow node:test in Node ${process.version}`);
  root.hooks.before.length = 0;
  return root;
}

const root = captureRoot();
const internals = { root, prototype: Object.getPrototypeOf(root) as Test };

declare namespace internals {
  export type { Test };
}

export = internals;
