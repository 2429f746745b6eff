import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Pipeline } from '../src/index.js';

function shared(result) {
  const calls = [];
  const note = (name, value) => async () => {
    calls.push(name);
    return value;
  };
  const pipeline = new Pipeline()
    .step('seed', [], note('seed', 1))
    .step('base', ['seed'], note('base', result))
    .step('left', ['base'], (value) => value)
    .step('right', ['base'], (value) => value)
    .step('top', ['left', 'right'], (...values) => values);
  return { pipeline, calls };
}

for (const result of ['ready', 0, undefined]) {
  test(`a shared step that returns ${result} is called once`, async () => {
    const { pipeline, calls } = shared(result);
    const { value, ran } = await pipeline.run('top');
    assert.deepEqual(calls, ['seed', 'base']);
    assert.deepEqual(value, [result, result]);
    assert.deepEqual(ran, ['seed', 'base', 'left', 'right', 'top']);
  });
}

test('each run starts afresh', async () => {
  const { pipeline, calls } = shared('ready');
  await pipeline.run('top');
  await pipeline.run('top');
  assert.deepEqual(calls, ['seed', 'base', 'seed', 'base']);
});

test('runs may overlap', async () => {
  const { pipeline } = shared('ready');
  for (const { ran } of await Promise.all([pipeline.run('top'), pipeline.run('top')])) {
    assert.deepEqual(ran, ['seed', 'base', 'left', 'right', 'top']);
  }
});
