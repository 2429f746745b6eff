import assert from 'node:assert/strict'
import { test } from 'node:test'
import { Lru } from '../src/lru.ts'
import { mimeType } from '../src/mime.ts'

test('the least recently used entry goes first', () => {
  const cache = new Lru<string, number>(2)
  cache.set('a', 1)
  cache.set('b', 2)
  cache.get('a')
  cache.set('c', 3)
  assert.deepEqual([cache.get('a'), cache.get('b')], [1, undefined])
})

test('mime types', () => {
  assert.equal(mimeType('site.CSS'), 'text/css')
  assert.equal(mimeType('font.woff2x'), 'application/octet-stream')
})
