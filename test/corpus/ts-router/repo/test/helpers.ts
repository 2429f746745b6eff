import assert from 'node:assert/strict'
import { Router } from '../src/router.ts'

export function sampleRouter() {
  return new Router()
    .add('home', '/')
    .add('package', '/packages/:id')
    .add('version', '/packages/:id/:version')
    .add('asset', '/static/*')
}

export function assertRoute(url: string, name: string | null, params?: object) {
  using router = sampleRouter()
  const found = router.match(url)
  assert.equal(found?.name ?? null, name)
  assert.deepEqual(found?.params, params)
}
