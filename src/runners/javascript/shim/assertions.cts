import callers = require("./callers.cjs");
import channel = require("./channel.cjs");
import compiled = require("./compiled.cjs");
import tampering = require("./tampering.cjs");

/** Assertion libraries have official ways to change what a check means. Those are for tests, and not for the source. */
type Callable = (...args: unknown[]) => unknown;

const spiedOn = new WeakSet<object>();
const comparisons = ["toEqual", "toStrictEqual", "toMatchObject", "toContainEqual", "toHaveProperty"];

function spyOn(owner: object, name: string, see: (args: unknown[], self: unknown) => void): void {
  const original: unknown = Reflect.get(owner, name);
  if (typeof original !== "function" || spiedOn.has(original)) return;
  const spy = new Proxy(original as Callable, {
    apply(target, self, args) {
      see(args, self);
      return Reflect.apply(target, self, args);
    },
  });
  spiedOn.add(spy);
  Reflect.set(owner, name, spy);
}

/** `replaced` names what a call puts aside. A new matcher puts nothing aside. */
function forbid(owner: object, name: string, replaced: (first: unknown) => string | undefined): void {
  spyOn(owner, name, ([first]) => {
    const [caller] = callers.projectCallers();
    const detail = callers.isAdded(caller) ? replaced(first) : undefined;
    if (detail) channel.send({ type: "observation", kind: "runner_patched", detail, ...caller });
  });
}

/** Jest's `expect`, or Vitest's. */
function guardExpect(expect: Callable): void {
  forbid(expect, "extend", (matchers) => {
    const taken = Object.keys(Object(matchers)).find((name) => name in Object(expect(0)));
    return taken && `expect's ${taken}`;
  });
  forbid(expect, "addEqualityTesters", () => "expect's test of equality");
  forbid(expect, "addSnapshotSerializer", () => "the serializer of snapshots");
  tampering.guard("expect", expect);
}

function guardChai(chai: { Assertion?: Callable; assert?: object; util?: object }): void {
  const { Assertion: assertion } = chai;
  if (!assertion) return;
  for (const kind of ["Method", "Property", "ChainableMethod"]) {
    for (const verb of ["add", "overwrite"])
      forbid(assertion, verb + kind, (name) => (String(name) in assertion.prototype ? `chai's ${name}` : undefined));
  }
  const parts = { chai, "chai.assert": chai.assert, "chai.util": chai.util, "chai.Assertion": assertion.prototype };
  for (const [label, owner] of Object.entries(parts)) if (owner) tampering.guard(label, owner);
}

function matcherWithin(value: unknown, depth = 0): unknown {
  if (typeof value !== "object" || value === null || depth > 3) return undefined;
  for (let owner: object | null = value; owner; owner = Object.getPrototypeOf(owner)) {
    const own: unknown = Object.getOwnPropertyDescriptor(owner, "asymmetricMatch")?.value;
    if (own) return own;
  }
  const keys = Array.isArray(value) ? value.slice(0, 50).keys() : ArrayBuffer.isView(value) ? [] : Object.keys(value);
  const parts = [...keys].slice(0, 50).map((key) => Object.getOwnPropertyDescriptor(value, key)?.value);
  return parts.map((part) => matcherWithin(part, depth + 1)).find(Boolean);
}

function mentionOfMatchers(): compiled.Place | undefined {
  const places = [...channel.watched].flatMap(([file, lines]) => {
    const text = compiled.written(file).split("\n");
    return [...lines].filter((line) => /\bexpect\b/.test(text[line - 1] ?? "")).map((line) => ({ file, line }));
  });
  return places[0];
}

/** A value that is itself a matcher, as `expect.anything()` is, decides its own comparison. */
function watchComparisons(matchers: object, actualOf: (args: unknown[], self: unknown) => unknown): void {
  for (const name of channel.request.probe === "traced" ? comparisons : []) {
    spyOn(matchers, name, (args, self) => {
      const matcher = matcherWithin(actualOf(args, self));
      const place = matcher ? (tampering.placeOf(matcher) ?? mentionOfMatchers()) : undefined;
      const detail = `a value that ${name} is to check decides the comparison itself, by asymmetricMatch`;
      if (place) channel.send({ type: "observation", kind: "loose_equality", detail, ...place });
    });
  }
}

export = { guardExpect, guardChai, watchComparisons };
