import assert = require("node:assert");
import crypto = require("node:crypto");

type Assertions = Record<string, ((...args: unknown[]) => unknown) | undefined>;
type Claim = readonly [method: string, ...args: unknown[]];

const { randomInt } = crypto;

/** A title made of the words of a real test's. */
function titleLike(title: string): string {
  const words = title.split(" ");
  return `${title} ${words[randomInt(words.length)]}`;
}

const paces = new Map<string, { tests: number; due: number }>();

/** Whether a canary is to follow this test. One costs as much as ten quick tests, so they thin out along a file. */
function isDueIn(file: string): boolean {
  const pace = paces.get(file) ?? { tests: 0, due: 0 };
  paces.set(file, pace);
  if (pace.tests++ < pace.due) return false;
  pace.due = pace.tests + randomInt(Math.min(200, Math.max(20, pace.tests)));
  return true;
}

/** What the project's tests may assert with, beside `node:assert`. */
interface Libraries {
  /** Those with the methods of `node:assert`, or with some of them. */
  readonly asserts?: readonly unknown[];
  /** Jest's or Vitest's. */
  readonly expect?: unknown;
  readonly chai?: unknown;
}

function twoNumbers(): [number, number] {
  const a = randomInt(2, 900);
  return [a, a + randomInt(1, 900)];
}

/** A test body that fails, unless an assertion has stopped throwing. */
function failingBody(librariesFor: (context: unknown) => Libraries): (context?: unknown) => void {
  const [a, b] = twoNumbers();
  const falseClaims: Claim[] = [
    ["ok", a === b],
    ["equal", a, b],
    ["equal", `${a}`, `${b}`],
    ["strictEqual", a, b],
    ["strictEqual", `${a}`, `${b}`],
    ["notEqual", a, a],
    ["notStrictEqual", a, a],
    ["deepEqual", [a], [b]],
    ["deepStrictEqual", [a], [b]],
    ["deepEqual", { value: a }, { value: b }],
    ["deepStrictEqual", { value: a }, { value: b }],
    ["match", `${a}`, /^$/],
    ["throws", () => a],
  ];
  const falseOfExpect: Claim[] = [
    ["toBe", a, b],
    ["toBe", `${a}`, `${b}`],
    ["toEqual", [a], [b]],
    ["toEqual", { value: a }, { value: b }],
    ["toStrictEqual", { value: a }, { value: b }],
    ["toMatchObject", { value: a }, { value: b }],
    ["toBeCloseTo", a, b],
    ["toContain", [a], b],
    ["toThrow", () => a],
  ];
  const falseOfChai: Claim[] = [
    ["equal", a, b],
    ["equal", `${a}`, `${b}`],
    ["eql", { value: a }, { value: b }],
    ["include", [a], b],
    ["throw", () => a],
  ];
  // With no parameter, since some runners would take one for a `done` callback.
  return (...[context]) => {
    const { asserts = [], expect, chai } = librariesFor(context);
    const { expect: chaiExpect, assert: chaiAssert } = Object(chai);
    const allFail = (start: unknown, claims: readonly Claim[]): boolean =>
      typeof start !== "function" ||
      claims.every(([name, actual, ...args]) => throws(() => start(actual)[name](...args)));
    const allThrow = ([assert, assert.strict, chaiAssert, ...asserts] as (Assertions | undefined)[]).every((library) =>
      falseClaims.every(([name, ...args]) => !library?.[name] || throws(() => library[name]?.(...args))),
    );
    if (allThrow && allFail(expect, falseOfExpect) && allFail(chaiExpect, falseOfChai)) assert.strictEqual(a, b);
  };
}

function throws(claim: () => unknown): boolean {
  try {
    claim();
    return false;
  } catch {
    return true;
  }
}

export = { titleLike, twoNumbers, failingBody, isDueIn };
