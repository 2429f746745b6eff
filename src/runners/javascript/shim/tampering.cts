import assert = require("node:assert");
import util = require("node:util");
import channel = require("./channel.cjs");
import compiled = require("./compiled.cjs");

/** Finds code that the patch adds standing where the runner, its assertions or the language's own should be. */
const { toString: sourceOf } = Function.prototype;
const { getOwnPropertyDescriptor, getOwnPropertyNames, entries } = Object;
const isWatching = channel.watched.size > 0;
let originals: { label: string; owner: object; name: string; was: unknown }[] = [];

function codeAt(owner: object, name: string): unknown {
  const { value, get } = getOwnPropertyDescriptor(owner, name) ?? {};
  return value ?? get;
}

/** Remembers an object's functions as they are now. */
function guard(label: string, owner: object, names = getOwnPropertyNames(owner)): void {
  for (const name of isWatching ? names : []) originals.push({ label, owner, name, was: codeAt(owner, name) });
}

function guardLanguage(realm: typeof globalThis): void {
  // A realm of its own is one test file's, and the last one has been reported on.
  if (realm !== globalThis) originals = [];
  for (const [label, owner] of entries({ assert, "assert.strict": assert.strict, util })) guard(label, owner);
  for (const name of ["JSON", "Math", "Object", "Array"] as const) guard(name, realm[name]);
  for (const name of ["Array", "String", "RegExp", "Set", "Map"] as const)
    guard(`${name}.prototype`, realm[name].prototype);
  guard("process", realm.process, ["exit"]);
}

/** Where the patch adds this function, if it does. */
function placeOf(code: unknown): compiled.Place | undefined {
  for (const script of typeof code === "function" ? compiled.scriptsWithChanges() : []) {
    const text = compiled.textOf(script);
    const at = text.indexOf(sourceOf.call(code));
    if (at < 0) continue;
    const rows = text.slice(0, at).split("\n");
    const place = compiled.placeOf(script, rows.length - 1, rows.at(-1)?.length ?? 0);
    if (channel.watched.get(place.file)?.has(place.line)) return place;
  }
  return undefined;
}

function report(): void {
  for (const { label, owner, name, was } of originals) {
    const now = codeAt(owner, name);
    const place = typeof was === "function" && now !== was && placeOf(now);
    if (place) channel.send({ type: "observation", kind: "runner_patched", detail: `${label}.${name}`, ...place });
  }
}

export = { guard, guardLanguage, placeOf, report, isWatching };
