'use strict';

const assert = require('node:assert/strict');
const { describe, it } = require('node:test');
const { allocate } = require('./index');

describe('leftover cents', () => {
  for (const [total, weights, expected] of [
    [100, [1, 2], [33, 67]],
    [11, [1, 1, 1, 1], [3, 3, 3, 2]],
    [10, [5, 2], [7, 3]],
    [5, [0, 1, 1], [0, 3, 2]],
    [2, [1, 1, 1], [1, 1, 0]],
    [20, [1, 2, 4], [3, 6, 11]],
  ]) {
    it(`${total} over ${weights.join(':')}`, () => {
      assert.deepEqual(allocate(total, weights), expected);
    });
  }
});
