import { appendFileSync, mkdirSync, rmSync, statSync } from 'node:fs'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import {
  account,
  ALLOW,
  apply,
  changing,
  cluster,
  configMap,
  find,
  freshNamespace,
  lumovi as cli,
  manifest,
  startRelay,
} from '../support/index.ts'

const namespace = await freshNamespace()
const lumovi = await changing()
const { home } = lumovi
const flags = (name) => manifest(configMap(name, namespace, { a: '1' }))
const exists = async (name) => Boolean(await find('ConfigMap', name, namespace))
const policy = (changes) => home.writeSettings({ clusters: { demo: { changes } } })

test.before.each(() => {
  home.writeSettings({})
  home.writeContexts({ demo: {} })
})

test('Never and read-only refuse in their own words', async () => {
  policy('never')
  assert.is(
    await lumovi.refusal('apply_manifest', flags('refused')),
    `Lumovi doesn't let AI assistants change demo: its AI assistants settings say "Never". Nothing was changed.`,
  )
  policy('read-only')
  assert.is(
    await lumovi.refusal('apply_manifest', flags('refused')),
    "Create ConfigMap refused wouldn't work: demo is read-only in Lumovi. Allow changes to it to continue.",
  )
  assert.not(await exists('refused'))
})

test('a read-only server refuses a changing tool that it does not list, even under Allow', async () => {
  for (const way of [{ args: ['--read-only'] }, { env: { LUMOVI_READ_ONLY: '1' } }]) {
    const reader = await changing({ settings: ALLOW, ...way })
    assert.not(
      (await reader.client.listTools()).tools.some(({ name }) => name === 'apply_manifest'),
    )
    assert.is((await reader.call('list_clusters')).data.clusters[0].changes, 'read-only')
    assert.match(await reader.refusal('apply_manifest', flags('refused')), 'read-only in Lumovi')
  }
  assert.not(await exists('refused'))
})

test('Allow makes a change without asking, and records that', async () => {
  policy('allow')
  assert.match(
    (await lumovi.request('apply_manifest', flags('allowed'))).text,
    /^Created ConfigMap allowed, without asking/,
  )
  assert.ok(await exists('allowed'))
  const { outcome, approvedBy } = home.activity().at(-1)
  assert.equal([outcome, approvedBy], ['made', 'allow'])
  assert.is(statSync(home.activityFile).mode & 0o777, 0o600)
})

test('under Allow a deletion still asks', async () => {
  policy('allow')
  await apply(configMap('kept', namespace, {}))
  await lumovi.preview('delete_resource', { kind: 'cm', name: 'kept', namespace })
  assert.ok(await exists('kept'))
})

test('Allow holds only for the server that it was granted for', async () => {
  home.writeSettings({ clusters: { demo: { changes: 'allow', server: 'https://127.0.0.1:1' } } })
  await lumovi.preview('apply_manifest', flags('elsewhere'))
  home.writeSettings({ clusters: { demo: { changes: 'allow', server: cluster.server } } })
  assert.not((await lumovi.request('apply_manifest', flags('elsewhere'))).isError)
  assert.ok(await exists('elsewhere'))
})

for (const changes of ['never', 'read-only', 'hidden']) {
  test(`a waiting change is not made once the policy is ${changes}`, async () => {
    const { approve } = await lumovi.ask('apply_manifest', flags(`too-${changes}`))
    policy(changes)
    assert.match((await approve()).text, /failed: .* Nothing was changed\.$/)
    assert.not(await exists(`too-${changes}`))
  })
}

test('a waiting change is not made once its context points elsewhere', async () => {
  const { approve } = await lumovi.ask('apply_manifest', flags('moved'))
  home.writeContexts({ demo: { server: (await startRelay()).server } })
  assert.match((await approve()).text, 'points at another server')
  assert.not(await exists('moved'))
})

test('turning assistants off withdraws what waits, and every tool says so', async () => {
  const { answer } = await lumovi.ask('apply_manifest', flags('off'))
  home.writeSettings({ assistants: 'off' })
  assert.match((await answer).text, 'withdrawn')
  assert.match((await lumovi.call('list_clusters')).text, 'turned off')
  assert.not(await exists('off'))
})

test('settings that can not be understood stop every tool, and a waiting change', async () => {
  const { approve } = await lumovi.ask('apply_manifest', flags('broken'))
  home.writeSettings('version: 1\nclusters:\n  demo: { changes: alow }\n')
  assert.match(
    (await lumovi.call('list_clusters')).text,
    `${home.settingsFile}, line 3: clusters.demo.changes should be one of`,
  )
  assert.ok((await approve()).isError)
  assert.not(await exists('broken'))
})

test("the account's own rights apply", async () => {
  const { token } = await account(
    [{ apiGroups: [''], resources: ['configmaps'], verbs: ['get'] }],
    namespace,
  )
  home.writeContexts({ demo: { token } })
  assert.match(
    await lumovi.refusal('apply_manifest', flags('forbidden')),
    /^Create ConfigMap forbidden wouldn't work: .*forbidden/,
  )
})

test('nothing is changed unrecorded, and half a line costs no other line', async () => {
  policy('allow')
  rmSync(home.activityFile, { force: true })
  mkdirSync(home.activityFile)
  assert.match(
    (await lumovi.request('apply_manifest', flags('unrecorded'))).text,
    /activity log.*Nothing was changed/,
  )
  assert.not(await exists('unrecorded'))

  rmSync(home.activityFile, { recursive: true })
  await lumovi.request('apply_manifest', flags('earlier'))
  appendFileSync(home.activityFile, '{"version":1,"id":"torn","ti')
  await lumovi.request('apply_manifest', flags('later'))
  const { stdout } = await cli(['activity', '-o', 'json'], { home })
  assert.equal(
    JSON.parse(stdout)
      .map(({ title, outcome }) => `${title}: ${outcome}`)
      .sort(),
    ['Create ConfigMap earlier: made', 'Create ConfigMap later: made'],
  )
})

test.run()
