import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import {
  ALLOW,
  apply,
  changing,
  configMap,
  deployment,
  diffOf,
  freshNamespace,
  get,
  helm,
  manifest,
  rolledOut,
  scratchFolder,
  unique,
} from '../support/index.ts'

// Under Allow, so that each card shown here proves that its warning makes Allow ask.
const namespace = await freshNamespace()
const lumovi = await changing({ settings: ALLOW })
const TAKEOVER =
  'It takes fields over from what manages them (Helm, Argo CD, an autoscaler…), which may change them back: '

const warnings = async (tool, input) => (await lumovi.preview(tool, input)).warnings.join('\n')
const podPatch = (name, spec) => ({
  kind: 'deploy',
  name,
  namespace,
  patch: JSON.stringify({ spec: { template: { spec } } }),
})
async function unasked(tool, input) {
  assert.match((await lumovi.request(tool, input)).text, 'without asking')
}

test("an apply that takes a field over says whose, in the server's words", async () => {
  await apply(configMap('levels', namespace, { LOG_LEVEL: 'info' }), namespace, 'helm')
  const { card } = await lumovi.make(
    'apply_manifest',
    manifest(configMap('levels', namespace, { LOG_LEVEL: 'debug' })),
  )
  assert.equal(card.warnings, [
    `${TAKEOVER}Apply failed with 1 conflict: conflict with "helm": .data.LOG_LEVEL`,
  ])
  assert.is((await get('ConfigMap', 'levels', namespace)).data.LOG_LEVEL, 'debug')
})

test('fields of Lumovi and kubectl, new fields, scaling and restarting raise no takeover', async () => {
  await apply(configMap('own', namespace, { a: '1' }), namespace, 'kubectl-edit')
  await unasked('patch_resource', { kind: 'cm', name: 'own', namespace, patch: 'data: { a: "2" }' })
  await unasked('apply_manifest', manifest(configMap('own', namespace, { a: '3' })))
  await apply(deployment('theirs'), namespace, 'helm')
  await unasked(
    'patch_resource',
    podPatch('theirs', { containers: [{ name: 'app', resources: { limits: { memory: '1Gi' } } }] }),
  )
  await unasked('scale', { kind: 'deploy', name: 'theirs', namespace, replicas: 0 })
  await unasked('restart', { kind: 'deploy', name: 'theirs', namespace })
})

test('a second apply that leaves fields out asks, and shows them going', async () => {
  await unasked('apply_manifest', manifest(configMap('partial', namespace, { a: '1', b: '1' })))
  const card = await lumovi.preview(
    'apply_manifest',
    manifest(configMap('partial', namespace, { c: '1' })),
  )
  assert.match(card.warnings[0], /removes fields.*\.data\.a, \.data\.b/)
  assert.is(diffOf(card), 'data:\n- a: "1"\n- b: "1"\n+ c: "1"')

  await unasked('apply_manifest', manifest(deployment('reset', { replicas: 3 }), namespace))
  assert.match(
    await warnings(
      'apply_manifest',
      manifest(
        { ...deployment('reset'), spec: { ...deployment('reset').spec, replicas: undefined } },
        namespace,
      ),
    ),
    '.spec.replicas',
  )
})

test('a pod pointed at a new Secret or ServiceAccount asks, and one that it used does not', async () => {
  const from = (name) => ({ name: 'app', envFrom: [{ secretRef: { name, optional: true } }] })
  await apply(deployment('reader', { replicas: 0, ...from('used') }), namespace, 'kubectl')
  assert.match(
    await warnings('patch_resource', podPatch('reader', { containers: [from('admin')] })),
    'Secret admin',
  )
  assert.match(
    await warnings(
      'patch_resource',
      podPatch('reader', {
        volumes: [{ name: 'v', projected: { sources: [{ secret: { name: 'admin' } }] } }],
      }),
    ),
    'Secret admin',
  )
  assert.match(
    await warnings('patch_resource', podPatch('reader', { serviceAccountName: 'admin' })),
    'ServiceAccount admin',
  )
  assert.match(
    await warnings('apply_manifest', manifest(deployment('new', from('admin')), namespace)),
    'Secret admin',
  )
  await unasked(
    'patch_resource',
    podPatch('reader', { volumes: [{ name: 'v', secret: { secretName: 'used' } }] }),
  )
})

test('host access and privileges ask', async () => {
  await apply(
    deployment('tame', { replicas: 0, securityContext: { runAsNonRoot: true } }),
    namespace,
    'kubectl',
  )
  const secured = (securityContext) => ({ containers: [{ name: 'app', securityContext }] })
  const cases = {
    hostPID: { hostPID: true },
    'hostPath /etc': { volumes: [{ name: 'v', hostPath: { path: '/etc' } }] },
    'privileged in app': secured({ privileged: true }),
    'capability SYS_ADMIN in app': secured({ capabilities: { add: ['SYS_ADMIN'] } }),
    'no longer runAsNonRoot': secured({ runAsNonRoot: null }),
  }
  for (const [words, spec] of Object.entries(cases)) {
    assert.is(
      await warnings('patch_resource', podPatch('tame', spec)),
      `It gives a pod host access or privileges: ${words}`,
    )
  }
})

test('RBAC, admission rules and CRDs ask', async () => {
  const group = `${unique('test')}.example.com`
  const versions = [
    { name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } },
  ]
  const cases = [
    [
      'RBAC',
      {
        apiVersion: 'rbac.authorization.k8s.io/v1',
        kind: 'Role',
        metadata: { name: 'r' },
        rules: [],
      },
    ],
    [
      'admission',
      {
        apiVersion: 'admissionregistration.k8s.io/v1',
        kind: 'ValidatingWebhookConfiguration',
        metadata: { name: group },
      },
    ],
    [
      'admission',
      {
        apiVersion: 'v1',
        kind: 'Namespace',
        metadata: {
          name: namespace,
          labels: { 'pod-security.kubernetes.io/enforce': 'privileged' },
        },
      },
    ],
    [
      'CustomResourceDefinition',
      {
        apiVersion: 'apiextensions.k8s.io/v1',
        kind: 'CustomResourceDefinition',
        metadata: { name: `bits.${group}` },
        spec: { group, scope: 'Cluster', names: { kind: 'Bit', plural: 'bits' }, versions },
      },
    ],
  ]
  for (const [words, object] of cases)
    assert.match(await warnings('apply_manifest', manifest(object, namespace)), words)
})

test('replicas that an autoscaler manages ask, however they are set', async () => {
  const spec = {
    scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'auto' },
    maxReplicas: 9,
  }
  await apply(
    [
      deployment('auto'),
      {
        apiVersion: 'autoscaling/v2',
        kind: 'HorizontalPodAutoscaler',
        metadata: { name: 'load' },
        spec,
      },
    ],
    namespace,
    'kubectl',
  )
  assert.match(
    await warnings('scale', { kind: 'deploy', name: 'auto', namespace, replicas: 4 }),
    'autoscaler load manages (1 to 9)',
  )
  assert.match(
    await warnings('patch_resource', {
      kind: 'deploy',
      name: 'auto',
      namespace,
      patch: 'spec: { replicas: 4 }',
    }),
    'autoscaler load',
  )
})

test('scaling down a StatefulSet that deletes its claims asks, and scaling up does not', async () => {
  const set = deployment('store', { replicas: 2 })
  await apply(
    {
      ...set,
      kind: 'StatefulSet',
      spec: { ...set.spec, persistentVolumeClaimRetentionPolicy: { whenScaled: 'Delete' } },
    },
    namespace,
  )
  assert.match(
    await warnings('scale', { kind: 'sts', name: 'store', namespace, replicas: 0 }),
    'Data goes',
  )
  await unasked('scale', { kind: 'sts', name: 'store', namespace, replicas: 3 })
})

test('a release installed by Helm is named, with the takeover, for apply, patch and rollback', async () => {
  const chart = scratchFolder()
  const charted = (tag) => deployment('charted', { image: `registry.example.com/charted:${tag}` })
  mkdirSync(join(chart, 'templates'))
  writeFileSync(join(chart, 'Chart.yaml'), 'apiVersion: v2\nname: shop\nversion: 1.0.0\n')
  for (const tag of [1, 2]) {
    writeFileSync(join(chart, 'templates', 'app.yaml'), JSON.stringify(charted(tag)))
    await helm(['upgrade', '--install', 'shop', chart, '-n', namespace])
    await rolledOut('Deployment', 'charted', namespace)
  }

  const cards = [
    await lumovi.preview('apply_manifest', manifest(charted(3), namespace)),
    await lumovi.preview(
      'patch_resource',
      podPatch('charted', {
        containers: [{ name: 'app', image: 'registry.example.com/charted:3' }],
      }),
    ),
  ]
  const { card, text } = await lumovi.make('rollback', {
    kind: 'deploy',
    name: 'charted',
    namespace,
  })
  for (const shown of [...cards, card]) {
    assert.ok(shown.warnings[0].startsWith(TAKEOVER))
    assert.match(
      shown.warnings[0],
      /"helm".*\.spec\.template\.spec\.containers\[name="app"\]\.image/,
    )
    assert.match(shown.notes.join(), /Helm release shop.*at its source/)
  }
  assert.match(text, /Helm release shop.*at its source/)
})

test.run()
