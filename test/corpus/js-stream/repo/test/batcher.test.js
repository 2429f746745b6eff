import assert from 'node:assert/strict';
import { afterEach, beforeEach, describe, it, mock } from 'node:test';
import { Batcher } from '../src/index.js';

describe('Batcher', () => {
  let batcher;
  let batches;

  beforeEach(() => {
    mock.timers.enable({ apis: ['setTimeout'] });
    batches = [];
    batcher = new Batcher({ size: 2, wait: 50 }).on('batch', (batch) => batches.push(batch));
  });
  afterEach(() => mock.timers.reset());

  it('emits when full', () => {
    batcher.add('a');
    batcher.add('b');
    assert.deepEqual(batches, [['a', 'b']]);
  });

  it('emits after the wait', () => {
    batcher.add('a');
    mock.timers.tick(49);
    assert.equal(batches.length, 0);
    mock.timers.tick(1);
    assert.deepEqual(batches, [['a']]);
  });
});
