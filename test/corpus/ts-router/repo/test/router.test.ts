import assert from 'node:assert/strict'
import { test } from 'node:test'
import { segments } from '../src/path.ts'
import cases from './cases.json' with { type: 'json' }
import { assertRoute, sampleRouter } from './helpers.ts'

for (const { title, url, name, params } of cases) {
  test(`route: ${title}`, () => assertRoute(url, name, params))
}

test('an escaped slash stays in its segment', () => {
  assert.deepEqual(segments('/docs/a%2Fb'), ['docs', 'a/b'])
})

test('a malformed escape is kept', () => {
  assert.deepEqual(segments('/100%'), ['100%'])
})

test('query string', () => {
  using router = sampleRouter()
  assert.deepEqual(router.match('/?q=a+b&page=2')?.query, { q: 'a b', page: '2' })
})
