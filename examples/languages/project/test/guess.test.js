import assert from "node:assert/strict";
import { test } from "node:test";
import { guess } from "../src/guess.js";

test("goes by common words", () => assert.equal(guess("wir kaufen das Brot"), "German"));
test("ignores case", () => assert.equal(guess("Les enfants jouent"), "French"));
