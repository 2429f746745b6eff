// Model-written; see ../oracle.ts.
const assert = require("node:assert/strict");
const { test } = require("node:test");
const createError = require("./");

test("7ea98d1", () => {
  const cause = new RangeError("deep");
  for (const words of [[], ["a"], ["a", "b"], ["a", "b", "c"]]) {
    const Failure = createError("X", `got${" %s".repeat(words.length)}`);
    const error = new Failure(...words, { cause });
    assert.deepEqual([error.cause, error.message], [cause, ["got", ...words].join(" ")]);
    assert.equal(new Failure(...words).cause, undefined);
  }
});
