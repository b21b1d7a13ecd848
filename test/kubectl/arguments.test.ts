import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { ALLOW, changing, configMap, find, freshNamespace, manifest } from '../support/index.ts'

const namespace = await freshNamespace()
const lumovi = await changing({ settings: ALLOW })

test('a kind goes by each name that kubectl takes, and a built-in one comes first', async () => {
  const resources = {
    'deployments.apps': ['Deployment', 'deploy', 'deployments', 'deployments.apps'],
    services: ['svc'],
    events: ['Event'],
    'events.events.k8s.io': ['events.events.k8s.io'],
  }
  for (const [resource, kinds] of Object.entries(resources))
    for (const kind of kinds) {
      const { text } = await lumovi.call('get_resource', {
        cluster: 'demo',
        kind,
        name: 'absent',
        namespace,
      })
      assert.ok(text.startsWith(`${resource} "absent" not found`), text)
    }
})

test("the person's kuberc adds no flag to a write", async () => {
  const folder = join(lumovi.home.env.HOME, '.kube')
  const defaults = [{ command: 'apply', options: [{ name: 'dry-run', default: 'server' }] }]
  mkdirSync(folder, { recursive: true })
  writeFileSync(
    join(folder, 'kuberc'),
    JSON.stringify({ apiVersion: 'kubectl.config.k8s.io/v1beta1', kind: 'Preference', defaults }),
  )
  await lumovi.request('apply_manifest', manifest(configMap('really', namespace, {})))
  assert.ok(await find('ConfigMap', 'really', namespace))
})

test.run()
