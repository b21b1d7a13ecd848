import { test } from 'uvu'
import * as assert from 'uvu/assert'
import {
  apply,
  changing,
  configMap,
  create,
  deployment,
  find,
  freshNamespace,
  get,
  isWrite,
  manifest,
  patch,
  remove,
  setStatus,
  startRelay,
} from '../support/index.ts'

const namespace = await freshNamespace()
const relay = await startRelay()
const lumovi = await changing({ contexts: { demo: { server: relay.server } } })
const data = async (name) => (await get('ConfigMap', name, namespace)).data
const edit = (name, change) => patch('ConfigMap', name, namespace, change)

/** Each way to set `a` to 2 in a ConfigMap. */
const WAYS = {
  apply_manifest: (name) => manifest(configMap(name, namespace, { a: '2' })),
  apply_manifests: (name) => ({
    manifests: JSON.stringify([
      configMap(name, namespace, { a: '2' }),
      configMap(`${name}-too`, namespace, {}),
    ]),
  }),
  patch_resource: (name) => ({ kind: 'cm', name, namespace, patch: 'data: { a: "2" }' }),
}
let made = 0
async function asked(tool) {
  const name = `flags-${++made}`
  await apply(configMap(name, namespace, { a: '1', b: '1' }), namespace, 'kubectl')
  return { name, ...(await lumovi.ask(tool, WAYS[tool](name))) }
}
async function recreate(name) {
  await remove('ConfigMap', name, namespace)
  await apply(configMap(name, namespace, { a: '1', b: '1' }), namespace, 'kubectl')
}

test.after.each(() => relay.reset())

test('a scale is not made after someone else has scaled', async () => {
  await apply(deployment('cart', { replicas: 2 }), namespace)
  const { approve } = await lumovi.ask('scale', {
    kind: 'deploy',
    namespace,
    name: 'cart',
    replicas: 3,
  })
  await patch('Deployment', 'cart', namespace, { spec: { replicas: 5 } })
  assert.is(
    (await approve()).text,
    "Scale Deployment cart to 3 replicas wasn't made: cart changed after it was shown (what it would change is different now). Nothing was changed: ask again, to show it as it is now.",
  )
  assert.is((await get('Deployment', 'cart', namespace)).spec.replicas, 5)
  assert.is(lumovi.home.activity().at(-1).outcome, 'failed')
})

for (const tool of Object.keys(WAYS)) {
  test(`${tool}: the server refuses the write if a shown field changes after the recheck`, async () => {
    const { name, approve } = await asked(tool)
    void relay.before(isWrite, () => edit(name, { data: { a: 'theirs' } }))
    assert.match((await approve()).text, 'changed after it was shown')
    assert.equal(await data(name), { a: 'theirs', b: '1' })
  })

  test(`${tool}: an edit to another field after the recheck is kept, and doesn't stop it`, async () => {
    const { name, approve } = await asked(tool)
    void relay.before(isWrite, () => edit(name, { data: { b: 'theirs' } }))
    assert.match((await approve()).text, 'approved in Lumovi')
    assert.equal(await data(name), { a: '2', b: 'theirs' })
  })

  test(`${tool}: an identical object made anew after the recheck is left alone`, async () => {
    const { name, approve } = await asked(tool)
    void relay.before(isWrite, () => recreate(name))
    assert.match((await approve()).text, 'deleted and made again')
    assert.equal(await data(name), { a: '1', b: '1' })
  })
}

test('a shown field that changes while it waits stops an apply', async () => {
  const { name, approve } = await asked('apply_manifest')
  await apply(configMap(name, namespace, { a: 'theirs', b: '1' }), namespace, 'kubectl')
  assert.match((await approve()).text, 'what it would change is different now')
  assert.is((await data(name)).a, 'theirs')
})

test('a change to an object that is gone fails, and does not bring it back', async () => {
  for (const tool of ['patch_resource', 'apply_manifest']) {
    const { name, approve } = await asked(tool)
    void relay.before(isWrite, () => remove('ConfigMap', name, namespace))
    assert.match(
      (await approve()).text,
      /(failed: .*not found|it was deleted).* Nothing was changed/,
    )
    assert.not(await find('ConfigMap', name, namespace))
  }
})

for (const moment of ['while it waits', 'after the recheck']) {
  const at = (act) => (moment === 'while it waits' ? act() : void relay.before(isWrite, act))

  test(`a creation leaves alone an object that someone creates ${moment}`, async () => {
    const name = `taken-${++made}`
    const { approve } = await lumovi.ask(
      'apply_manifest',
      manifest(configMap(name, namespace, { mine: '1' })),
    )
    await at(() => create(configMap(name, namespace, { theirs: '1' })))
    assert.match((await approve()).text, 'someone else created it')
    assert.equal(await data(name), { theirs: '1' })
  })

  test(`a deletion spares an identical object made anew ${moment}`, async () => {
    const name = `reborn-${++made}`
    await apply(configMap(name, namespace, { a: '1', b: '1' }))
    const { approve } = await lumovi.ask('delete_resource', { kind: 'cm', name, namespace })
    await at(() => recreate(name))
    assert.match((await approve()).text, 'changed after it was shown')
    assert.ok(await find('ConfigMap', name, namespace))
  })
}

test('a new manager of the same value stops it: the person saw no warning', async () => {
  await lumovi.make('apply_manifest', manifest(configMap('helmed', namespace, { a: '1' })))
  const { card, approve } = await lumovi.ask(
    'apply_manifest',
    manifest(configMap('helmed', namespace, { a: '2' })),
  )
  assert.equal(card.warnings, [])
  await apply(configMap('helmed', namespace, { a: '1' }), namespace, 'helm')
  assert.match((await approve()).text, "a warning now that the person didn't see")
  assert.equal(await data('helmed'), { a: '1' })
})

test("an edit during the dry run is neither shown as this change's, nor undone", async () => {
  await apply(configMap('moving', namespace, { a: '1', b: '1' }), namespace, 'kubectl')
  void relay.before(/^PATCH .*dryRun/, () => edit('moving', { data: { b: 'theirs' } }))
  const { card } = await lumovi.make('patch_resource', WAYS.patch_resource('moving'))
  assert.equal(
    card.objects[0].hunks[0].lines.map(({ text }) => text),
    ['a: "1"', 'a: "2"'],
  )
  assert.equal(await data('moving'), { a: '2', b: 'theirs' })
})

test('a connection lost during the write gives an unknown outcome', async () => {
  const { name, approve } = await asked('patch_resource')
  relay.drop(isWrite, 'after')
  const { text, isError } = await approve()
  assert.ok(isError)
  assert.match(text, 'the outcome is unknown')
  assert.not.match(text, 'Nothing was changed')
  assert.is((await data(name)).a, '2')
  assert.is(lumovi.home.activity().at(-1).outcome, 'unknown')
})

test('a status rewritten ten times a second, 80 ms away, stops neither a scale nor an apply', async () => {
  const far = await changing({
    contexts: { demo: { server: (await startRelay({ delay: 80 })).server } },
  })
  await apply(deployment('busy', { replicas: 1 }), namespace)
  let collisionCount = 0
  const writer = setInterval(
    () =>
      setStatus('Deployment', 'busy', namespace, { collisionCount: ++collisionCount }).catch(
        String,
      ),
    100,
  )
  try {
    await far.make('scale', { kind: 'deploy', namespace, name: 'busy', replicas: 2 })
    await far.make(
      'apply_manifest',
      manifest(
        {
          apiVersion: 'apps/v1',
          kind: 'Deployment',
          metadata: { name: 'busy' },
          spec: { minReadySeconds: 7 },
        },
        namespace,
      ),
    )
  } finally {
    clearInterval(writer)
  }
  const { spec, status } = await get('Deployment', 'busy', namespace)
  assert.equal([spec.replicas, spec.minReadySeconds, status.collisionCount > 5], [2, 7, true])
})

test.run()
