import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { LineSplitter } from '../src/index.js';
import { chunked, collect } from './helpers.js';

const split = (text, size) => collect(chunked(text, size).pipe(new LineSplitter()));

describe('LineSplitter', () => {
  const cases = [
    ['plain lines', 'one\ntwo\n', 3, ['one', 'two']],
    ['CRLF', 'a\r\nb\r\n', 2, ['a', 'b']],
    ['a split accent', 'café\nthé\n', 4, ['café', 'thé']],
  ];
  for (const [name, text, size, expected] of cases) {
    it(`handles ${name}`, async () => {
      assert.deepEqual(await split(text, size), expected);
    });
  }

  it('keeps a last line with no newline', async () => {
    assert.deepEqual(await split('x\ny', 8), ['x', 'y']);
  });

  it('survives one byte at a time', async () => {
    assert.deepEqual(await split('5 €\n', 1), ['5 €']);
  });
});
