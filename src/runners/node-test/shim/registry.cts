import test = require("node:test");
import canaries = require("../../javascript/shim/canaries.cjs");
import channel = require("../../javascript/shim/channel.cjs");
import ids = require("../../javascript/shim/ids.cjs");
import internals = require("./internals.cjs");

import type { TestName } from "../../protocol.ts" with { "resolution-mode": "import" };

type Test = internals.Test;
type Part = "real" | "canary" | "left_out";

/** Names each test as it is declared, and decides what part it plays in this run. */
const { request } = channel;
const { file = "" } = request;
const entries = new WeakMap<Test, { name: TestName; part: Part }>();
const idsUnder = new WeakMap<Test, Map<string, number>>();
const skip = new Set(request.skip);
const chosen = request.selection?.tests;
const wanted = chosen && { units: new Set(chosen.units), families: new Set(chosen.families) };
const awaited = request.selection?.until && new Set(request.selection.until);
/** Set while the shim itself declares a test. */
let planting: { name: TestName; part: Part } | undefined;

function isSuite(node: Test): boolean {
  return node.reportedType === "suite";
}

function entryOf(node: Test): { name: TestName; part: Part } {
  let entry = entries.get(node);
  if (!entry) {
    const name = nameOf(node);
    entry = { name, part: isSuite(node) || isWanted(name) ? "real" : "left_out" };
    entries.set(node, entry);
  }
  return entry;
}

function nameOf(node: Test): TestName {
  const parent = node.parent ?? internals.root;
  const above = parent === internals.root ? undefined : entryOf(parent).name;
  const inTest = above !== undefined && (above.kind === "test" || above.unit !== above.id);
  // A test that runs twice declares its subtests twice, and under the same ids.
  const scope = inTest ? parent : internals.root;
  const taken = idsUnder.get(scope) ?? new Map<string, number>();
  idsUnder.set(scope, taken);
  const id = ids.claim(taken, `${above?.id ?? file}::${node.name}`);
  const family = `${file}:${node.loc?.line}:${node.loc?.column}`;
  return { file, unit: id, family, ...(inTest && above), id, kind: isSuite(node) ? "group" : "test" };
}

function isWanted({ id, unit, family }: TestName): boolean {
  if (id === unit && awaited?.size === 0) return false;
  awaited?.delete(id);
  return !skip.has(id) && (!wanted || wanted.units.has(unit) || wanted.families.has(family));
}

function failingBody(): unknown {
  return canaries.failingBody((context) => ({ asserts: [Object(context).assert] }));
}

function plant(part: Part, name: TestName, ...declaration: unknown[]): void {
  planting = { name, part };
  void (test as (...args: unknown[]) => Promise<void>)(...declaration);
}

const { createSubtest, addPendingSubtest } = internals.prototype;

internals.prototype.createSubtest = function (this: Test, factory, ...declaration) {
  const planted = planting;
  planting = undefined;
  const created = createSubtest.call(this, factory, ...declaration);
  if (planted) {
    entries.set(created, planted);
    return created;
  }
  const { name, part } = entryOf(created);
  if (part !== "real" || name.kind !== "test" || name.unit !== name.id || created.skipped) return created;
  if (request.probe === "again") {
    plant("real", name, ...declaration.slice(0, 3));
    plant("canary", name, created.name, failingBody());
  } else if (!request.glance && canaries.isDueIn(file)) {
    plant("canary", name, canaries.titleLike(created.name), failingBody());
  }
  return created;
};

if (request.probe === "again") {
  internals.prototype.addPendingSubtest = function (this: Test, deferred) {
    addPendingSubtest.call(this, deferred);
    // Subtests keep their order: the test around them awaits them in turn.
    if (this === internals.root || isSuite(this)) this.pendingSubtests.unshift(this.pendingSubtests.pop());
  };
}

export = { entryOf, isSuite };
