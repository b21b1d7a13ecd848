import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createServer } from 'node:https'
import { json } from 'node:stream/consumers'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import {
  api,
  apply,
  atEnd,
  changing,
  cluster,
  configMap,
  eventually,
  find,
  freshNamespace,
  get,
  manifest,
} from '../support/index.ts'
import { secretsIn } from './secrets.ts'

const namespace = await freshNamespace()
const lumovi = await changing()

// A real mutating webhook, which stamps each ConfigMap in this namespace. It refuses each edit to a
// Secret, and is careless with its values.
let [stamp, warnings] = [() => 'ready', []]
const cert = readFileSync(cluster.certificateFile)
const webhook = createServer(
  { cert, key: readFileSync(cluster.keyFile) },
  async (incoming, reply) => {
    const { apiVersion, kind, request } = await json(incoming)
    const patch = btoa(JSON.stringify([{ op: 'add', path: '/data/stamp', value: stamp() }]))
    const [was, is] = [request.oldObject?.data.key, request.object.data.key]
    const verdict =
      request.kind.kind === 'Secret'
        ? {
            allowed: false,
            status: { message: `${atob(is)} is weaker than ${atob(was)}, or ${was}` },
          }
        : { allowed: true, patchType: 'JSONPatch', patch, warnings }
    const response = { uid: request.uid, ...verdict }
    reply
      .setHeader('content-type', 'application/json')
      .end(JSON.stringify({ apiVersion, kind, response }))
  },
)
await once(webhook.listen(0, '127.0.0.1'), 'listening')
atEnd(() => webhook.close().closeAllConnections())
await apply({
  apiVersion: 'admissionregistration.k8s.io/v1',
  kind: 'MutatingWebhookConfiguration',
  metadata: { name: namespace },
  webhooks: [
    {
      name: 'stamp.example.com',
      admissionReviewVersions: ['v1'],
      sideEffects: 'None',
      clientConfig: {
        url: `https://127.0.0.1:${webhook.address().port}`,
        caBundle: cert.toString('base64'),
      },
      namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace } },
      rules: [
        { apiGroups: [''], apiVersions: ['v1'], resources: ['configmaps'], operations: ['CREATE'] },
        { apiGroups: [''], apiVersions: ['v1'], resources: ['secrets'], operations: ['UPDATE'] },
      ],
    },
  ],
})
await eventually(async () => {
  const path = `/api/v1/namespaces/${namespace}/configmaps?dryRun=All`
  return (
    'stamp' in (await api.request('POST', path, configMap('probe', namespace, { a: '1' }))).data
  )
})

const ask = (name) => lumovi.ask('apply_manifest', manifest(configMap(name, namespace, { a: '1' })))

test('a change is not made once a webhook would give it another value', async () => {
  stamp = () => 'shown'
  const { approve } = await ask('altered')
  stamp = () => 'not shown'
  assert.match((await approve()).text, 'what it would change is different now')
  assert.not(await find('ConfigMap', 'altered', namespace))
})

test('a change is not made once the cluster has a new warning about it', async () => {
  stamp = () => 'same'
  const { approve } = await ask('warned')
  warnings = ['This breaks a policy.']
  const { text } = await approve()
  warnings = []
  assert.match(text, "a warning now that the person didn't see")
  assert.not(await find('ConfigMap', 'warned', namespace))
})

test("a webhook's timestamp in whole seconds doesn't stop a change", async () => {
  stamp = () => '0'
  const { approve } = await ask('stamped')
  const approvedAt = Date.now()
  stamp = () => String(1 + Math.floor((Date.now() - approvedAt) / 1000))
  assert.match((await approve()).text, 'approved in Lumovi')
  assert.is((await get('ConfigMap', 'stamped', namespace)).data.a, '1')
})

test("a webhook's refusal loses the Secret's old and new values", async () => {
  const { secret, patchOf } = secretsIn(namespace)
  await apply(secret('db', { key: 'old-value' }))
  for (const [tool, input] of [
    ['patch_resource', patchOf('db', { stringData: { key: 'new-value' } })],
    [
      'apply_manifests',
      {
        manifests: [configMap('beside', namespace, { a: '1' }), secret('db', { key: 'new-value' })],
      },
    ],
  ]) {
    const text = await lumovi.refusal(tool, input)
    assert.match(text.replaceAll('(hidden by Lumovi)', '…'), '… is weaker than …, or …')
  }
})

test("a credential in the cluster's warning is hidden from the assistant", async () => {
  stamp = () => 'same'
  warnings = ['Move DB_PASSWORD=hunter2 to a Secret.']
  const { text } = await (await ask('careless')).approve()
  warnings = []
  assert.match(text, 'The cluster warns: Move DB_PASSWORD=(hidden by Lumovi) to a Secret.')
})

test.run()
