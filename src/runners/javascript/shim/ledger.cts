import canaries = require("./canaries.cjs");
import channel = require("./channel.cjs");
import failures = require("./failures.cjs");
import ids = require("./ids.cjs");
import probes = require("./probes.cjs");

import type { Outcome, TestName } from "../../protocol.ts" with { "resolution-mode": "import" };

/** Names a runner's files, suites and tests, and reports on them. A node is the runner's own object for one. */
interface Entry {
  readonly name: TestName;
  readonly isCanary?: true;
  /** The ids in its file. */
  readonly taken: Map<string, number>;
  children: number;
  /** Absent unless it is under way. */
  startedAt?: number;
  testedBeforeMs?: number;
}

const { request } = channel;
const now = process.hrtime.bigint;
const nowMs = (): number => Number(now()) / 1e6;
const entries = new WeakMap<object, Entry>();
const skip = new Set(request.skip);
const chosen = request.selection?.tests && new Set(Object.values(request.selection.tests).flat());
let testedMs = 0;

/** A node for a test file, which stands for its loading and for the hooks at its top. */
function fileNode(file: string): object {
  const node = {};
  channel.harness.add(file);
  entries.set(node, {
    name: { id: file, file, kind: "group", unit: file, family: file },
    taken: new Map(),
    children: 0,
  });
  return node;
}

function enrol(node: object, parent: object, title: string, kind: TestName["kind"]): TestName {
  const above = entries.get(parent) as Entry;
  const id = ids.claim(above.taken, `${above.name.id}::${title}`);
  // A title may differ from run to run, and its place among the others does not.
  const own = { ...above.name, id, kind, unit: id, family: `${above.name.family}:${above.children++}` };
  const name = above.name.kind === "test" ? { ...above.name, id } : own;
  entries.set(node, { name, taken: above.taken, children: 0 });
  return name;
}

function enrolCanary(node: object, name: TestName): void {
  entries.set(node, { name, isCanary: true, taken: new Map(), children: 0 });
}

function nameOf(node: object | undefined): TestName | undefined {
  return node && entries.get(node)?.name;
}

function isCanary(node: unknown): boolean {
  return entries.get(node as object)?.isCanary === true;
}

function isUnderWay(node: object | undefined): boolean {
  return node !== undefined && entries.get(node)?.startedAt !== undefined;
}

function isChosen({ unit, family }: TestName): boolean {
  return !chosen || chosen.has(unit) || chosen.has(family);
}

/** Whether an interrupted process has dealt with it already. */
function isDone(id: string): boolean {
  return skip.has(id);
}

function isFileWanted(file: string): boolean {
  return !skip.has(file) && (request.selection?.files.includes(file) ?? true);
}

function begin(node: object): void {
  const entry = entries.get(node);
  if (!entry) return;
  const { name } = Object.assign(entry, { startedAt: nowMs(), testedBeforeMs: testedMs });
  if (entry.isCanary) return;
  channel.send({ type: "start", test: name });
  if (name.id === name.file) probes.coverage?.enterFile(name.file);
  if (name.kind !== "test") return;
  probes.coverage?.enter(name.unit);
  probes.sampling?.nextTest();
}

/** A node may be settled twice, as when it fails after it has passed. The worse outcome then stands. */
function settle(node: object, outcome: Outcome, error?: unknown): void {
  const entry = entries.get(node);
  if (!entry) return;
  const { name, startedAt, testedBeforeMs = testedMs } = entry;
  entry.startedAt = undefined;
  if (entry.isCanary) {
    channel.send({ type: "canary", file: name.file, outcome });
    return;
  }
  const isUnit = name.kind === "test" && name.id === name.unit;
  // A group's time is its own: loading, and hooks.
  const spentMs = startedAt === undefined ? 0 : nowMs() - startedAt - (isUnit ? 0 : testedMs - testedBeforeMs);
  if (isUnit) testedMs += spentMs;
  probes.coverage?.blame(name.unit, error);
  if (isUnit) probes.coverage?.leave(name.unit);
  const message = outcome === "failed" ? failures.describe(error) || "it failed and gave no reason" : "";
  channel.send({
    type: "result",
    test: name,
    outcome,
    message,
    durationMs: Math.max(0, Math.round(spentMs * 100) / 100),
  });
}

/** The title of a canary to put after this test, where one is due. */
function canaryAfter(test: object, title: string): string | undefined {
  if (request.probe === "again") return title;
  return !request.glance && canaries.isDueIn(nameOf(test)?.file ?? "") ? canaries.titleLike(title) : undefined;
}

export = {
  ...{ fileNode, enrol, enrolCanary, nameOf },
  ...{ isCanary, isUnderWay, isChosen, isDone, isFileWanted, canaryAfter },
  ...{ begin, settle },
};
