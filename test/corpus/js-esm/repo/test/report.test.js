import { readFile } from 'node:fs/promises';
import { test } from 'node:test';
import { report } from '../src/index.js';
import { build } from './support/build.js';

const snapshot = (name) => readFile(new URL(`./__snapshots__/${name}.snap`, import.meta.url), 'utf8');

test('reports a release', async (t) => {
  const pipeline = build({ release: ['docs', 'pack'], docs: ['checkout'], pack: ['checkout'], checkout: [] });
  t.assert.strictEqual(await report(pipeline, 'release'), await snapshot('release'));
});
