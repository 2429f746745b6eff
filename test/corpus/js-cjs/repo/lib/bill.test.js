'use strict';

const test = require('node:test');
const { assertShares, fixture } = require('../testing/helpers');
const { splitBill } = require('./bill');

test('splitBill', async (t) => {
  for (const { title, bill, owed } of fixture('bills')) {
    await t.test(title, () => {
      assertShares(splitBill(bill), owed);
    });
  }

  await t.test('one person pays everything', () => {
    assertShares(splitBill({ cents: 799, people: [{ name: 'solo' }] }), { solo: 799 });
  });
});
