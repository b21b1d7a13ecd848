import { test } from 'uvu'
import * as assert from 'uvu/assert'
import {
  ALLOW,
  apply,
  changing,
  configMap,
  customKind,
  deployment,
  find,
  freshNamespace,
  get,
  isWrite,
  manifest,
  patch,
  startRelay,
} from '../support/index.ts'

const namespace = await freshNamespace()
const relay = await startRelay()
const lumovi = await changing({ settings: ALLOW, contexts: { demo: { server: relay.server } } })

test.after.each(() => {
  relay.reset()
  lumovi.home.writeSettings(ALLOW)
})

test('once Allow is taken back, the rest of a change is not made', async () => {
  const manifests = ['first', 'second']
    .map((name) => JSON.stringify(configMap(name, namespace, {})))
    .join('\n---\n')
  void relay.before(isWrite, () => lumovi.home.writeSettings({}))
  const { text } = await lumovi.request('apply_manifests', { manifests })
  assert.match(text, 'Made: ConfigMap first. Not made: ConfigMap second.')
  assert.not(await find('ConfigMap', 'second', namespace))
})

test('a container that takes the place of the shown one is left alone', async () => {
  await apply(deployment('web', { replicas: 0, image: 'nginx:1' }), namespace, 'kubectl')
  const sidecar = { name: 'sidecar', image: 'nginx:1' }
  void relay.before(isWrite, () =>
    patch('Deployment', 'web', namespace, [
      { op: 'add', path: '/spec/template/spec/containers/0', value: sidecar },
    ]),
  )
  await lumovi.request('patch_resource', {
    kind: 'deploy',
    name: 'web',
    namespace,
    patch: 'spec: { template: { spec: { containers: [{ name: app, image: "nginx:2" }] } } }',
  })
  const { containers } = (await get('Deployment', 'web', namespace)).spec.template.spec
  assert.equal(Object.fromEntries(containers.map(({ name, image }) => [name, image])), {
    sidecar: 'nginx:1',
    app: 'nginx:2',
  })
})

test("someone else's scaling during the dry run isn't told as nothing to change", async () => {
  await apply(deployment('cart', { replicas: 0 }), namespace)
  void relay.before(/^PATCH .*dryRun/, () =>
    patch('Deployment', 'cart', namespace, { spec: { replicas: 1 } }),
  )
  const { text } = await lumovi.request('scale', {
    kind: 'deploy',
    name: 'cart',
    namespace,
    replicas: 2,
  })
  assert.match(text, 'changed after it was shown')
  assert.is((await get('Deployment', 'cart', namespace)).spec.replicas, 1)
})

test('a read-only cluster is sent no dry run', async () => {
  lumovi.home.writeSettings({ clusters: { demo: { changes: 'read-only' } } })
  const seen = relay.requests.length
  await lumovi.refusal('apply_manifest', manifest(configMap('untried', namespace, {})))
  assert.equal(
    relay.requests.slice(seen).filter(({ method }) => method !== 'GET'),
    [],
  )
})

test('a change asks if Allow is taken back during its dry run', async () => {
  void relay.before(/^PATCH .*dryRun/, () => lumovi.home.writeSettings({}))
  await lumovi.preview('apply_manifest', manifest(configMap('asked', namespace, {})))
  assert.not(await find('ConfigMap', 'asked', namespace))
})

test("a value that the server can't test is still not overwritten unseen", async () => {
  const widget = await customKind()
  await apply(widget.object('nulls', { list: [null, 1] }), namespace, 'kubectl')
  void relay.before(isWrite, () => patch(widget.name, 'nulls', namespace, { spec: { list: [3] } }))
  const { text } = await lumovi.request('patch_resource', {
    kind: widget.name,
    name: 'nulls',
    namespace,
    patch: 'spec: { list: [2] }',
  })
  assert.match(text, 'changed after it was shown')
  assert.equal((await get(widget.name, 'nulls', namespace)).spec.list, [3])
})

test.run()
