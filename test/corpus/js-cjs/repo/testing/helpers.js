'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');

function fixture(name) {
  const file = path.join(__dirname, '..', 'lib', '__fixtures__', `${name}.json`);
  return JSON.parse(fs.readFileSync(file, 'utf8'));
}

function assertShares(actual, expected) {
  assert.deepEqual(actual, expected);
}

module.exports = { assertShares, fixture };
