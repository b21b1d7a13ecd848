import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { ALLOW, apply, changing, configMap, customKind, freshNamespace } from '../support/index.ts'

const namespace = await freshNamespace()
const widget = await customKind()
const lumovi = await changing({ settings: ALLOW, clientName: 'codex-mcp-client' })
const get = (kind, name) => lumovi.call('get_resource', { cluster: 'demo', kind, name, namespace })
const many = (length, entry) => Array.from({ length }, (_, index) => entry(index))

test('a cut list or map is marked, and so cannot be applied back as a whole one', async () => {
  const keys = Object.fromEntries(many(3000, (index) => [`key-${index}`, 'value']))
  const hosts = many(3000, (index) => `host-${index}`)
  await apply([configMap('keys', namespace, keys), widget.object('hosts', { hosts })], namespace)
  for (const { text } of [await get('cm', 'keys'), await get(widget.name, 'hosts')]) {
    assert.ok(Buffer.byteLength(text) <= 22_000)
    assert.match(await lumovi.refusal('apply_manifest', { manifest: text }), 'shortened')
  }
})

test('of a large tree the upper levels are shown', async () => {
  const tree = (depth) =>
    depth ? Object.fromEntries(many(6, (index) => [`branch${index}`, tree(depth - 1)])) : 'leaf'
  await apply(widget.object('tree', { size: 'large', tree: tree(5) }), namespace)
  const { text, data } = await get(widget.name, 'tree')
  assert.equal([data.spec.size, Object.keys(data.spec.tree).length], ['large', 6])
  assert.match(text, 'the deepest levels are left out')
})

test('an answer whose last text ends in blank lines applies back unchanged', async () => {
  await apply(configMap('file', namespace, { a: 'one\n\n', z: 'two\n\n' }))
  const { text } = await get('cm', 'file')
  assert.match(
    (await lumovi.request('apply_manifest', { manifest: text })).text,
    'nothing to change',
  )
})

test.run()
