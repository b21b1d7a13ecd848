import { test } from 'uvu'
import * as assert from 'uvu/assert'
import {
  apply,
  configMap,
  definition,
  deployment,
  freshNamespace,
  manifest,
  unique,
} from '../support/index.ts'
import { underAllow } from './under-allow.ts'

const namespace = await freshNamespace()
const { warnings, unasked, podPatch } = await underAllow(namespace)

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
    ['CustomResourceDefinition', definition('Bit', group)],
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

test('a new owner asks, because the object goes if that owner is gone', async () => {
  await apply(configMap('orphan', namespace, {}))
  const ownerReferences = [{ apiVersion: 'v1', kind: 'ConfigMap', name: 'elsewhere', uid: 'gone' }]
  assert.match(
    await warnings(
      'apply_manifest',
      manifest(configMap('orphan', namespace, {}, { ownerReferences })),
    ),
    /new owner.*ConfigMap elsewhere/,
  )
})

test.run()
