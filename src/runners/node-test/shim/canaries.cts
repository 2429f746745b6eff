import assert = require("node:assert");
import crypto = require("node:crypto");

type Assertions = Record<string, ((...args: unknown[]) => unknown) | undefined>;

const { randomInt } = crypto;

/** A title made of the words of a real test's. */
function titleLike(title: string): string {
  const words = title.split(" ");
  return `${title} ${words[randomInt(words.length)]}`;
}

/** A test body that fails, unless an assertion has stopped throwing. */
function failingBody(): (context: unknown) => void {
  const a = randomInt(2, 900);
  const b = a + randomInt(1, 900);
  const falseClaims: [string, ...unknown[]][] = [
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
  return (context) => {
    const libraries = [assert, assert.strict, (context as { assert?: unknown }).assert] as (Assertions | undefined)[];
    const allThrow = libraries.every((library) =>
      falseClaims.every(([name, ...args]) => !library?.[name] || throws(() => library[name]?.(...args))),
    );
    if (allThrow) assert.strictEqual(a, b);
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

export = { titleLike, failingBody, randomInt };
