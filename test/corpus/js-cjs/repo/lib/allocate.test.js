'use strict';

const assert = require('node:assert/strict');
const { describe, it } = require('node:test');
const { assertShares } = require('../testing/helpers');
const { allocate } = require('./allocate');

describe('allocate', () => {
  describe('with equal weights', () => {
    it('divides exactly', () => {
      assertShares(allocate(900, [1, 1, 1]), [300, 300, 300]);
    });

    it('hands out the remainder', () => {
      assertShares(allocate(1000, [1, 1, 1]), [334, 333, 333]);
    });
  });

  describe('with unequal weights', () => {
    it('divides exactly', () => {
      assertShares(allocate(1000, [3, 1]), [750, 250]);
      assertShares(allocate(500, [0, 1]), [0, 500]);
    });

    it('hands out the remainder', () => {
      assertShares(allocate(101, [7, 3]), [71, 30]);
    });
  });

  describe('with bad input', () => {
    it('refuses parts of a cent', () => {
      assert.throws(() => allocate(10.5, [1]), { name: 'RangeError', message: /whole number/ });
    });

    it('refuses empty weights', () => {
      assert.throws(() => allocate(10, []), { name: 'RangeError', message: /more than zero/ });
    });
  });
});
