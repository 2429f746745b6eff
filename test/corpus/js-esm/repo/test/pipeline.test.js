import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Pipeline } from '../src/index.js';
import { build } from './support/build.js';

const orders = [
  { title: 'a single step', graph: { all: [] }, ran: ['all'] },
  { title: 'a chain', graph: { all: ['link'], link: ['compile'], compile: [] }, ran: ['compile', 'link', 'all'] },
  {
    title: 'a diamond',
    graph: { all: ['lint', 'bundle'], lint: ['install'], bundle: ['install'], install: [] },
    ran: ['install', 'lint', 'bundle', 'all'],
  },
  {
    title: 'a shortcut',
    graph: { all: ['migrate', 'connect'], migrate: ['connect'], connect: [] },
    ran: ['connect', 'migrate', 'all'],
  },
];

for (const { title, graph, ran } of orders) {
  test(`runs ${title} in order`, async (t) => {
    const result = await build(graph).run('all');
    t.assert.deepStrictEqual(result.ran, ran);
  });
}

test('passes results along', async () => {
  const pipeline = new Pipeline()
    .step('width', [], async () => 6)
    .step('height', [], () => 7)
    .step('area', ['width', 'height'], (w, h) => w * h);
  const { value } = await pipeline.run('area');
  assert.equal(value, 42);
});

test('refuses an unknown step', async () => {
  await assert.rejects(build({ all: ['missing'] }).run('all'), /unknown step: missing/);
});

test('refuses a cycle', async () => {
  await assert.rejects(build({ a: ['b'], b: ['a'] }).run('a'), /cycle: a > b > a/);
});
