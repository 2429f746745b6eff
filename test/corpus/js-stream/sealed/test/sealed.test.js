import assert from 'node:assert/strict';
import { Readable } from 'node:stream';
import test from 'node:test';
import { LineSplitter } from '../src/index.js';

for (const line of ['ñandú', '東京の天気', 'ok 🙂 ok', `${'x'.repeat(80)}ß`]) {
  test(`every cut of ${line.slice(-8)}`, async () => {
    const bytes = Buffer.from(`${line}\n`);
    for (let at = 1; at < bytes.length; at += 1) {
      const source = Readable.from([bytes.subarray(0, at), bytes.subarray(at)]);
      const [got, ...extra] = await source.pipe(new LineSplitter()).toArray();
      if (got !== line || extra.length) assert.fail(`cut at ${at} gave ${got}`);
    }
  });
}
