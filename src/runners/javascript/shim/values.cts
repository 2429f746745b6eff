import util = require("node:util");

import type { Value } from "../../insight.ts" with { "resolution-mode": "import" };

/** Turns objects into the `Value` of `runners/insight.ts`, and back. */
type Class = new (...args: unknown[]) => object;
type Entries = readonly (readonly [string, unknown])[];

const mostParts = 40;
const mostValues = 300;
const mostCopies = 5000;
const deepest = 5;
const longestText = 2000;
/** The project's classes. No other constructor is run to see what it makes. */
const ownClasses = new WeakSet<object>();

function isOrdinary(value: unknown): value is object {
  return Object.prototype.toString.call(value) === "[object Object]" && !util.types.isProxy(value);
}

function isPlain(value: unknown): value is object {
  // Jest gives each test file an `Object` of its own.
  const above: object | null = isOrdinary(value) ? Object.getPrototypeOf(value) : null;
  return above !== null && Object.getPrototypeOf(above) === null && Object.hasOwn(above, "isPrototypeOf");
}

/** Private fields can be neither read nor copied. */
function hasPrivateFields({ constructor: maker }: object): boolean {
  for (let kind: unknown = maker; typeof kind === "function"; kind = Object.getPrototypeOf(kind))
    if (/this\.#/.test(Function.prototype.toString.call(kind))) return true;
  return false;
}

function fieldsOf(value: object): Entries {
  const described = Object.entries(Object.getOwnPropertyDescriptors(value));
  return described
    .filter(([, field]) => field.enumerable && "value" in field)
    .map(([key, field]) => [key, field.value]);
}

/** What the constructor makes the same object from. Only the constructor knows what must hold between fields. */
function argumentsFor(value: object): Entries | undefined {
  const maker = value.constructor as Class;
  if (!ownClasses.has(maker) || hasPrivateFields(value)) return undefined;
  const fields = fieldsOf(value).slice(0, maker.length);
  try {
    return util.isDeepStrictEqual(new maker(...fields.map(([, part]) => part)), value) ? fields : undefined;
  } catch {
    return undefined;
  }
}

function textOf(value: unknown): string {
  if (typeof value === "function") return value.name || "<function>";
  if (util.types.isNativeError(value)) return `<${value.name}: ${value.message}>`;
  if (util.types.isPromise(value)) return "<Promise>";
  return util.inspect(value, { breakLength: Number.POSITIVE_INFINITY }).slice(0, longestText);
}

function encodeAll(values: readonly unknown[]): { encoded: Value[]; held: unknown[] } {
  const held: unknown[] = [];
  let room = mostValues;
  const encode = (value: unknown, depth: number): Value => {
    const below = (part: unknown): Value => encode(part, depth + 1);
    const holding = (
      kind: "mapping" | "built" | "opaque",
      text: string,
      kept: unknown,
      fields: Entries = [],
    ): Value => ({
      ...{ kind, text, held: held.push(kept) - 1 },
      labels: fields.map(([label]) => label),
      parts: fields.map(([, part]) => below(part)),
    });
    room -= 1;
    if (typeof value === "boolean") return { kind: "boolean", value };
    if (typeof value === "number" && Number.isFinite(value))
      return { kind: Number.isInteger(value) ? "integer" : "float", value };
    if (typeof value === "string" && value.length <= longestText) return { kind: "string", value };
    const isCollection = Array.isArray(value) || util.types.isSet(value);
    if (!isCollection && !isOrdinary(value)) return holding("opaque", textOf(value), value);
    const name = value.constructor?.name ?? "Object";
    if (depth >= deepest || room < 0) return holding("opaque", `<${name}>`, value);
    if (isCollection) {
      const parts = [...value];
      if (parts.length <= mostParts) return { kind: util.types.isSet(value) ? "set" : "list", parts: parts.map(below) };
      return holding("opaque", `${name} of ${parts.length}`, value, [["first", parts.slice(0, mostParts)]]);
    }
    const fields = fieldsOf(value);
    if (isPlain(value) && fields.length <= mostParts && fields.length === Reflect.ownKeys(value).length)
      return holding("mapping", "", undefined, fields);
    const given = argumentsFor(value);
    if (given) return holding("built", name, value.constructor, given);
    return holding("opaque", fields.length > 0 ? name : `<${name}>`, value, fields.slice(0, mostParts));
  };
  return { encoded: values.map((value) => encode(value, 0)), held };
}

function decode(value: Value, held: readonly unknown[]): unknown {
  if ("value" in value) return value.value;
  if (value.kind === "opaque") return held[value.held];
  const parts = value.parts.map((part) => decode(part, held));
  if (!("held" in value)) return value.kind === "set" ? new Set(parts) : parts;
  if (value.kind === "built") return new (held[value.held] as Class)(...parts);
  return Object.fromEntries(value.labels.map((label, index) => [label, parts[index]]));
}

/** A deep copy that keeps classes. What cannot be copied is shared. */
function copyOf<T>(original: T, copies = new Map<unknown, unknown>()): T {
  if (typeof original !== "object" || original === null) return original;
  if (copies.has(original) || copies.size > mostCopies) return (copies.get(original) ?? original) as T;
  const begin = <Copy extends object>(copy: Copy): Copy => {
    copies.set(original, copy);
    return Object.setPrototypeOf(copy, Object.getPrototypeOf(original));
  };
  if (Buffer.isBuffer(original)) begin(Buffer.from(original));
  else if (util.types.isDate(original) || util.types.isTypedArray(original)) begin(structuredClone(original));
  else if (util.types.isMap(original)) {
    const copy = begin(new Map());
    for (const [key, part] of original) copy.set(copyOf(key, copies), copyOf(part, copies));
  } else if (util.types.isSet(original)) {
    const copy = begin(new Set());
    for (const part of original) copy.add(copyOf(part, copies));
  } else if (Array.isArray(original) || (isOrdinary(original) && !hasPrivateFields(original))) {
    const copy = begin(Array.isArray(original) ? [] : {});
    for (const key of Reflect.ownKeys(original)) {
      const field = Object.getOwnPropertyDescriptor(original, key) ?? {};
      Object.defineProperty(copy, key, "value" in field ? { ...field, value: copyOf(field.value, copies) } : field);
    }
  }
  return (copies.get(original) ?? original) as T;
}

export = { mostParts, ownClasses, encodeAll, decode, copyOf };
