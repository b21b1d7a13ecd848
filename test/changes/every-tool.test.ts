// The promises that hold for one kind of change hold for the others.
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import {
  ALLOW,
  apply,
  changing,
  configMap,
  deployment,
  freshNamespace,
  get,
  history,
  isWrite,
  remove,
  setStatus,
  startRelay,
} from '../support/index.ts'

const namespace = await freshNamespace({ 'pod-security.kubernetes.io/warn': 'restricted' })
const relay = await startRelay()
const [lumovi, reader] = await Promise.all([
  changing({ contexts: { demo: { server: relay.server } } }),
  changing({ settings: ALLOW, args: ['--read-only'] }),
])
const env = [{ name: 'DB_PASSWORD', value: 'hunter2' }]
const release = (tag) => ({ replicas: 0, image: `registry.example.com/app:${tag}`, env })
const withImage = (tag) => ({
  template: { spec: { containers: [{ name: 'app', image: release(tag).image }] } },
})
const tagOf = async (name) =>
  (await get('Deployment', name, namespace)).spec.template.spec.containers[0].image.at(-1)

/** Each way to take a Deployment back to release 1. `kind` is one of its spellings. */
const WAYS = {
  patch_resource: (name, kind = 'deploy') => ({
    kind,
    name,
    namespace,
    patch: { spec: withImage(1) },
  }),
  rollback: (name, kind = 'deploy') => ({ kind, name, namespace }),
  apply_manifests(name, kind) {
    const objects = [
      configMap(`${name}-too`, namespace, {}),
      { ...deployment(name, release(1)), metadata: { name, namespace } },
    ]
    return { manifests: JSON.stringify(objects, null, kind && 2) }
  },
}

test.after.each(() => {
  relay.reset()
  lumovi.home.writeSettings({})
})

let made = 0
for (const [tool, input] of Object.entries(WAYS)) {
  async function asked() {
    const name = `web-${++made}`
    await history('Deployment', name, namespace, release(1), release(2))
    return { name, ...(await lumovi.ask(tool, input(name))) }
  }

  test(`${tool}: asked twice under a busy status, it is made once, with the cluster's warning and no password`, async () => {
    const { name, card, approve } = await asked()
    const again = lumovi.request(tool, input(name, 'Deployment'))
    await lumovi.call('get_resource', { cluster: 'demo', kind: 'deploy', name, namespace })
    void relay.before(
      (request) => isWrite(request) && request.url.includes('/deployments/'),
      () => setStatus('Deployment', name, namespace, { collisionCount: 1 }),
    )
    const { text } = await approve()

    assert.is((await again).text, text)
    assert.is(await tagOf(name), '1')
    assert.is(lumovi.person.cards.at(-1).id, card.id)
    for (const told of [text, card.warnings.join()]) assert.match(told, 'would violate PodSecurity')
    assert.not.match(text + JSON.stringify(lumovi.home.activity()), 'hunter2')
  })

  test(`${tool}: it is not made once the policy is Never, nor by a read-only server`, async () => {
    const { name, approve } = await asked()
    lumovi.home.writeSettings({ clusters: { demo: { changes: 'never' } } })
    assert.match((await approve()).text, 'say "Never" now')
    assert.match(await reader.refusal(tool, input(name)), 'read-only in Lumovi')
    assert.is(await tagOf(name), '2')
  })

  test(`${tool}: it is not made once Helm manages the same value`, async () => {
    const { name, approve } = await asked()
    await apply(deployment(name, release(2)), namespace, 'helm')
    assert.match((await approve()).text, "a warning now that the person didn't see")
    assert.is(await tagOf(name), '2')
  })

  test(`${tool}: an odd name stays text, and an unknown argument is named`, async () => {
    for (const name of ['--all', '../secrets/db', 'a?watch=1'])
      assert.match(await lumovi.refusal(tool, input(name)), /not found|No object can|is invalid/)
    assert.match(
      await lumovi.refusal(tool, { ...input('web'), dryRun: true }),
      'no parameter "dryRun"',
    )
  })

  // races.test.ts has these for the others.
  if (tool !== 'rollback') continue

  test('rollback: the server refuses it if the template changes after the recheck', async () => {
    const { name, approve } = await asked()
    void relay.before(isWrite, () => apply(deployment(name, release(3)), namespace, 'kubectl'))
    assert.match((await approve()).text, 'changed after it was shown')
    assert.is(await tagOf(name), '3')
  })

  test('rollback: an identical workload made anew after the recheck is left alone', async () => {
    const { name, approve } = await asked()
    void relay.before(isWrite, async () => {
      await remove('Deployment', name, namespace)
      await apply(deployment(name, release(2)), namespace, 'kubectl')
    })
    assert.match((await approve()).text, 'deleted and made again')
    assert.is(await tagOf(name), '2')
  })
}

test.run()
