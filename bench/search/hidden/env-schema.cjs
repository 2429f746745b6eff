// Model-written; see ../oracle.ts.
const assert = require("node:assert/strict");
const { test } = require("node:test");
const envSchema = require("./");

test("2624561", () => {
  const read = (type, data) =>
    envSchema({ data, schema: { $id: "same", type: "object", properties: { N: { type } } } });
  assert.deepEqual(read("integer", { N: "4" }), { N: 4 });
  assert.deepEqual(read("string", { N: "4" }), { N: "4" });
  assert.throws(() => read("integer", { N: "four" }), /integer/);
});
