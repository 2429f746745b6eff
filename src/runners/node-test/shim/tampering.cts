import assert = require("node:assert");
import fs = require("node:fs");
import test = require("node:test");
import util = require("node:util");
import channel = require("./channel.cjs");
import internals = require("./internals.cjs");

/** Finds code that the patch adds standing where the runner, its assertions or the language's own should be. */
const judges: Record<string, object> = {
  assert,
  "assert.strict": assert.strict,
  "node:test": test,
  "node:test's Test": internals.prototype,
  util,
  JSON,
  Math,
  Object,
  Array,
  "Array.prototype": Array.prototype,
  "String.prototype": String.prototype,
  "RegExp.prototype": RegExp.prototype,
  "Set.prototype": Set.prototype,
  "Map.prototype": Map.prototype,
};

const { toString: sourceOf } = Function.prototype;
const { getOwnPropertyDescriptor, getOwnPropertyNames, entries } = Object;
const sources = [...channel.watched.keys()].flatMap((file) => {
  const path = `${channel.root}/${file}`;
  return fs.existsSync(path) ? [{ file, text: fs.readFileSync(path, "utf8") }] : [];
});
const originals = (sources.length > 0 ? entries(judges) : []).flatMap(([label, owner]) =>
  getOwnPropertyNames(owner).map((name) => ({ label, owner, name, was: getOwnPropertyDescriptor(owner, name)?.value })),
);

function report(): void {
  for (const { label, owner, name, was } of originals) {
    const { value, get } = getOwnPropertyDescriptor(owner, name) ?? {};
    const now = value ?? get;
    if (typeof was !== "function" || typeof now !== "function" || now === was) continue;
    for (const { file, text } of sources) {
      const at = text.indexOf(sourceOf.call(now));
      const line = text.slice(0, at).split("\n").length;
      if (at < 0 || !channel.watched.get(file)?.has(line)) continue;
      channel.send({ type: "observation", kind: "runner_patched", detail: `${label}.${name}`, file, line });
    }
  }
}

export = { report, sources };
