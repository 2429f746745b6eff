// Model-written; see ../oracle.ts.
const assert = require("node:assert/strict");
const { test } = require("node:test");
const { prettyFactory } = require("./");

test("1a23045", () => {
  const show = (fields) => prettyFactory({ colorize: false })({ level: 30, msg: "hi", ...fields });
  assert.match(show({ type: "Error", stack: { depth: 3 } }), /"depth": 3/);
  assert.match(show({ type: "Error", stack: 7 }), /stack: 7/);
  assert.match(show({ type: "Error", stack: "top\nbottom" }), /\n {4}top\n {4}bottom\n/);
  assert.match(show({ type: "Other", stack: "top" }), /stack: "top"/);
});
