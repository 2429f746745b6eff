import crypto = require("node:crypto");
import inspector = require("node:inspector");
import util = require("node:util");
import channel = require("./channel.cjs");

/**
 * Takes a checksum of all that a failing test can reach, where test files share a process. If that is the same when
 * the test runs alone, other tests leave nothing behind for it. Only the inspector can see into a closure.
 */
const { selection, glance } = channel.request;
/** The base's whole run is compared with a glance at the base. */
const isWanted = channel.watched.size === 0 && (!selection || glance === true);
const deepest = 12;
const slot = "__patchwardenSlot";
const { getOwnPropertyDescriptors, getOwnPropertyNames } = Object;
const now = process.hrtime.bigint;
let spareNs = 2_000_000_000n;

function ask<Answer>(session: inspector.Session, method: string, params: object): Answer | undefined {
  let answer: unknown;
  session.post(method, params, (_error, result) => {
    answer = result;
  });
  return answer as Answer | undefined;
}

/** The variables that a function of the project's closes over. `undefined` for a library's. */
function closureOf(code: unknown, session: inspector.Session, ownScripts: ReadonlySet<string>): object[] | undefined {
  Reflect.set(globalThis, slot, code);
  const objectId = ask<inspector.Runtime.EvaluateReturnType>(session, "Runtime.evaluate", { expression: slot })?.result
    .objectId;
  const described = ask<inspector.Runtime.GetPropertiesReturnType>(session, "Runtime.getProperties", {
    objectId,
    ownProperties: true,
  });
  const internal = (name: string): inspector.Runtime.RemoteObject | undefined =>
    described?.internalProperties?.find((one) => one.name === name)?.value;
  if (!ownScripts.has(internal("[[FunctionLocation]]")?.value?.scriptId)) return undefined;
  const functionDeclaration = `function () { globalThis.${slot} = this; }`;
  ask(session, "Runtime.callFunctionOn", { objectId: internal("[[Scopes]]")?.objectId, functionDeclaration });
  const scopes: { description: string; object: object }[] = Reflect.get(globalThis, slot);
  return Array.from(scopes).flatMap(({ description, object }) => (description === "Global" ? [] : [object]));
}

function digestOf(root: unknown, closure: (code: unknown) => object[] | undefined, deadline: bigint): number {
  const hash = crypto.createHash("sha256");
  const seen = new Set<unknown>();
  const visit = (value: unknown, depth: number): void => {
    if (now() > deadline) throw new Error("out of time");
    if (Object(value) !== value || util.types.isDate(value)) return void hash.update(`${String(value)};`);
    if (seen.has(value) || depth > deepest || util.types.isProxy(value) || value === process || value === globalThis)
      return;
    seen.add(value);
    if (ArrayBuffer.isView(value)) return void hash.update(value as NodeJS.ArrayBufferView);
    const scopes = typeof value === "function" ? closure(value) : [];
    // Of a library's function, only what plugins add: the names on it and on its prototype.
    if (!scopes) return void hash.update([value, Object(value).prototype ?? {}].map(getOwnPropertyNames).join());
    if (util.types.isMap(value) || util.types.isSet(value)) visit([...value], depth + 1);
    for (const [name, field] of [value, ...scopes].flatMap((one) => Object.entries(getOwnPropertyDescriptors(one)))) {
      hash.update(name);
      // A module's own object leads to every other.
      if (!/^(module|require)$/.test(name)) visit(field.value, depth + 1);
    }
  };
  visit(root, 0);
  return hash.digest().readUInt32BE();
}

/** `roots`: the test's function, and whatever else the runner hands it. */
function report(unit: string, roots: readonly unknown[]): void {
  if (!isWanted) return;
  const [session, started] = [new inspector.Session(), now()];
  const ownScripts = new Set<string>();
  const shared = [globalThis, Object.prototype].map((owner) => getOwnPropertyNames(owner).sort());
  let digests: Record<string, number>;
  try {
    if (spareNs <= 0n) throw new Error("out of time");
    session.connect();
    session.on("Debugger.scriptParsed", ({ params: { url, scriptId } }) => {
      if (/^(\/|file:)/.test(url) && channel.projectPath(url) !== undefined) ownScripts.add(scriptId);
    });
    session.post("Debugger.enable");
    // A test's body may load modules that its closure does not show.
    const loaded = roots.some((root) => typeof root === "function" && /\b(require|import)\(/.test(String(root)))
      ? Object.entries(require.cache).flatMap(([file, one]) => (channel.projectPath(file) ? [one?.exports] : []))
      : [];
    const closure = (code: unknown): object[] | undefined => closureOf(code, session, ownScripts);
    digests = {
      test: digestOf([roots, loaded, shared, { ...process.env, PATH: "", PWD: "" }], closure, started + spareNs),
    };
  } catch {
    // What is not known matches nothing.
    digests = { test: crypto.randomInt(2 ** 32) };
  }
  Reflect.deleteProperty(globalThis, slot);
  session.disconnect();
  spareNs -= now() - started;
  channel.send({ type: "state", unit, digests });
}

export = { report };
