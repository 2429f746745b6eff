import assert from 'node:assert/strict'
import { test } from 'node:test'
import { segments } from '../src/path.ts'

const table: [string, string[]][] = [
  ['/x/one%2ftwo', ['x', 'one/two']],
  ['/x/p%2Fq%2Fr/y', ['x', 'p/q/r', 'y']],
  ['/x/%252F', ['x', '%2F']],
  ['/x/%2541', ['x', '%41']],
  ['/x/@solo/1.0', ['x', '@solo', '1.0']],
  ['/caf%C3%A9/m%2Fn', ['café', 'm/n']],
]
for (const [path, expected] of table) {
  test(`segments of ${path}`, () => assert.deepEqual(segments(path), expected))
}
