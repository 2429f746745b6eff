'use strict';

const { allocate } = require('./allocate');
const { splitBill } = require('./bill');

module.exports = { allocate, splitBill };
