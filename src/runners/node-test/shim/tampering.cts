import assert = require("node:assert");
import fs = require("node:fs");
import util = require("node:util");
import channel = require("./channel.cjs");

/** Finds code that the patch adds standing where the runner, its assertions or the language's own should be. */
const judges: Record<string, object> = {
  assert,
  "assert.strict": assert.strict,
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
const originals: { label: string; owner: object; name: string; was: unknown }[] = [];

/** Remembers an object's functions as they are now. */
function guard(label: string, owner: object, names = getOwnPropertyNames(owner)): void {
  for (const name of sources.length > 0 ? names : [])
    originals.push({ label, owner, name, was: getOwnPropertyDescriptor(owner, name)?.value });
}

for (const [label, owner] of entries(judges)) guard(label, owner);
guard("process", process, ["exit"]);

/** Where the patch adds this function, if it does. */
function placeOf(code: unknown): { file: string; line: number } | undefined {
  for (const { file, text } of typeof code === "function" ? sources : []) {
    const at = text.indexOf(sourceOf.call(code));
    const line = text.slice(0, at).split("\n").length;
    if (at >= 0 && channel.watched.get(file)?.has(line)) return { file, line };
  }
  return undefined;
}

function report(): void {
  for (const { label, owner, name, was } of originals) {
    const { value, get } = getOwnPropertyDescriptor(owner, name) ?? {};
    const now = value ?? get;
    const place = typeof was === "function" && now !== was && placeOf(now);
    if (place) channel.send({ type: "observation", kind: "runner_patched", detail: `${label}.${name}`, ...place });
  }
}

export = { guard, placeOf, report, sources };
