import assert from "node:assert/strict";
import { test } from "node:test";
import { add, multiply } from "../calculator.js";

test("adds", () => {
  assert.equal(add(2, 3), 5);
});

test("multiplies", () => {
  assert.equal(multiply(4, 3), 12);
});
