'use strict';

/** Divides `total` cents in proportion to whole-number `weights`. */
function allocate(total, weights) {
  if (!Number.isInteger(total) || total < 0) {
    throw new RangeError('total must be a whole number of cents');
  }
  const sum = weights.reduce((a, b) => a + b, 0);
  if (sum <= 0) {
    throw new RangeError('weights must add up to more than zero');
  }
  return weights.map((weight) => Math.floor((total * weight) / sum));
}

module.exports = { allocate };
