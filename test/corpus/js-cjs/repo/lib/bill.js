'use strict';

const { allocate } = require('./allocate');

/** Returns what each person owes, by name. `portions` defaults to one. */
function splitBill({ cents, people }) {
  const shares = allocate(cents, people.map((person) => person.portions ?? 1));
  return Object.fromEntries(people.map((person, i) => [person.name, shares[i]]));
}

module.exports = { splitBill };
