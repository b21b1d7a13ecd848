import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { image, object, ports, service } from '../../fixtures/faults/index.ts'
import {
  apply,
  changing,
  deployment,
  eventually,
  freshNamespace,
  noticed,
  rolledOut,
} from '../support/index.ts'

const assistant = await changing()
const { call, person } = assistant
const inApp = (fields: object) =>
  JSON.stringify({ spec: { template: { spec: { containers: [{ name: 'app', ...fields }] } } } })
const web = { kind: 'Deployment', name: 'web' }

const repairs = [
  {
    fault: 'a bad image',
    stage: (namespace: string) => apply(deployment('web', { image: image('nope') }), namespace),
    cause: "can't pull image",
    change: ['patch_resource', { ...web, patch: inApp({ image: image(1) }) }],
  },
  {
    fault: 'a memory limit',
    stage: (namespace: string) =>
      apply(
        deployment('web', { does: { memory: '300Mi' }, resources: { limits: { memory: '64Mi' } } }),
        namespace,
      ),
    cause: 'limit of 64Mi',
    change: [
      'patch_resource',
      { ...web, patch: inApp({ resources: { limits: { memory: '512Mi' } } }) },
    ],
  },
  {
    fault: 'a missing ConfigMap key',
    stage(namespace: string) {
      const env = [{ name: 'DB', valueFrom: { configMapKeyRef: { name: 'settings', key: 'db' } } }]
      return apply([object('v1', 'ConfigMap', 'settings'), deployment('web', { env })], namespace)
    },
    cause: 'key db of ConfigMap settings',
    change: [
      'patch_resource',
      { kind: 'ConfigMap', name: 'settings', patch: 'data: { db: orders }' },
    ],
  },
  {
    fault: 'a Service selector',
    stage: (namespace: string) =>
      apply(
        [deployment('web', { ports }), service('web', { selector: { app: 'wbe' } })],
        namespace,
      ),
    cause: 'matches no pod',
    change: [
      'patch_resource',
      { kind: 'Service', name: 'web', patch: 'spec: { selector: { app: web } }' },
    ],
  },
  {
    fault: 'a bad rollout',
    async stage(namespace: string) {
      const does = { byImage: { [image(2)]: { exit: 1 } } }
      await apply(deployment('web', { does }), namespace)
      await rolledOut('Deployment', 'web', namespace)
      await apply(deployment('web', { does, image: image(2) }), namespace)
    },
    cause: 'since revision 2',
    change: ['rollback', web],
  },
] as const

const namespaces = await Promise.all(
  repairs.map(async (repair) => {
    const namespace = await freshNamespace()
    await repair.stage(namespace)
    return namespace
  }),
)

for (const [index, { fault, cause, change }] of repairs.entries()) {
  test(`${fault} is found, mended with one approval, and seen to be mended`, async () => {
    const where = { cluster: 'demo', namespace: namespaces[index] }
    const problem = await eventually(async () => {
      const [first] = (await call('find_problems', where)).data.problems
      return first.cause.includes(cause) && first
    })
    const shown = person.cards.length
    await assistant.make(change[0], { ...where, ...change[1] })
    const [kind, name] = problem.object.split('/')
    const { data, text } = await call('wait_for_ready', { ...where, kind, name })

    assert.is(data.ready, true, text)
    assert.is(person.cards.length, shown + 1)
    assert.equal((await call('find_problems', where)).data.problems ?? [], [])
  })
}

test('a restart that came after a bad release does not hide that release', async () => {
  const namespace = await freshNamespace()
  await apply(deployment('web'), namespace)
  await rolledOut('Deployment', 'web', namespace)
  await apply(deployment('web', { image: image('nope') }), namespace)
  await noticed('Deployment', 'web', namespace)
  await assistant.make('restart', { ...web, namespace })
  await noticed('Deployment', 'web', namespace)
  await eventually(async () => {
    const { text } = await call('find_problems', { cluster: 'demo', namespace })
    assert.match(text, 'since revision 2 changed its image')
  })
})

test.run()
