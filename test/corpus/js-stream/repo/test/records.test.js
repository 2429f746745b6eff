import assert from 'node:assert/strict';
import test from 'node:test';
import { readRecords } from '../src/index.js';
import { chunked, collect } from './helpers.js';

test('readRecords', async (t) => {
  await t.test('skips blank lines', async () => {
    assert.deepEqual(await collect(readRecords(chunked('1\n\n2\n', 2))), [1, 2]);
  });

  await t.test('names the bad line', async () => {
    await assert.rejects(collect(readRecords(chunked('1\n{\n', 2))), /line 2/);
  });

  await t.test('keeps non-ASCII values', async () => {
    const records = await collect(readRecords(chunked('{"city":"Zürich"}\n', 11)));
    assert.deepEqual(records, [{ city: 'Zürich' }]);
  });
});
