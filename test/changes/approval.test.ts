import { test } from 'uvu'
import * as assert from 'uvu/assert'
import {
  apply,
  changing,
  configMap,
  deployment,
  diffOf,
  eventually,
  find,
  freshNamespace,
  get,
  manifest,
  reviewer,
} from '../support/index.ts'

const namespace = await freshNamespace()
const lumovi = await changing()

async function workload(name) {
  await apply(deployment(name, { replicas: 2 }), namespace)
  return { kind: 'deploy', namespace, name }
}
const replicas = async (name) => (await get('Deployment', name, namespace)).spec.replicas
const idIn = (text) => /with id "(\w+)"/.exec(text)[1]

test('an approved scale is made, told with its command, and recorded', async () => {
  const { card, approve } = await lumovi.ask('scale', {
    ...(await workload('storefront')),
    replicas: 5,
  })
  const command = `kubectl scale deployment/storefront --replicas=5 -n ${namespace} --context demo`
  assert.equal(
    [card.assistant, card.title, card.command],
    ['Claude Code', 'Scale Deployment storefront to 5 replicas', command],
  )
  assert.is(diffOf(card), 'spec:\n- replicas: 2\n+ replicas: 5')
  assert.is(await replicas('storefront'), 2)

  const { text } = await approve()
  assert.is(
    text,
    `Scaled storefront to 5 replicas, approved in Lumovi. The kubectl command that does the same: ${command}`,
  )
  assert.is(await replicas('storefront'), 5)
  const lines = lumovi.home.activity().filter(({ id }) => id === card.id)
  assert.equal(
    lines.map(({ version, outcome, approvedBy }) => [version, outcome, approvedBy]),
    [
      [1, 'started', 'person'],
      [1, 'made', 'person'],
    ],
  )
})

test('scaling to zero and back shows both counts', async () => {
  const target = await workload('idle')
  assert.is(
    diffOf((await lumovi.make('scale', { ...target, replicas: 0 })).card),
    'spec:\n- replicas: 2\n+ replicas: 0',
  )
  assert.is(await replicas('idle'), 0)
  assert.is(
    diffOf((await lumovi.make('scale', { ...target, replicas: '1' })).card),
    'spec:\n- replicas: 0\n+ replicas: 1',
  )
  assert.is(await replicas('idle'), 1)
})

test('a rejection changes nothing, and carries the note', async () => {
  const { card, reject } = await lumovi.ask('scale', { ...(await workload('cart')), replicas: 9 })
  const { text, isError } = await reject('Scale it to 4 instead.')
  assert.is(
    text,
    'The person rejected it in Lumovi, saying: "Scale it to 4 instead.". Nothing was changed.',
  )
  assert.ok(isError)
  assert.is(await replicas('cart'), 2)
  const [line] = lumovi.home.activity().filter(({ id }) => id === card.id)
  assert.equal([line.outcome, line.note], ['rejected', 'Scale it to 4 instead.'])
})

test('with nothing to change, nobody is asked', async () => {
  const { text, isError } = await lumovi.request('scale', {
    ...(await workload('steady')),
    replicas: 2,
  })
  assert.equal([text, isError], ['steady already runs 2 replicas: nothing to change.', false])
})

test('a restart sets the annotation that its diff shows', async () => {
  const { card, text } = await lumovi.make('restart', await workload('stale'))
  assert.is(
    text,
    `Restarted stale, approved in Lumovi. The kubectl command that does the same: kubectl rollout restart deployment/stale -n ${namespace} --context demo`,
  )
  const { annotations } = (await get('Deployment', 'stale', namespace)).spec.template.metadata
  assert.match(
    diffOf(card),
    `+ kubectl.kubernetes.io/restartedAt: "${annotations['kubectl.kubernetes.io/restartedAt']}"`,
  )
})

test('what can not be done is refused before anyone is asked', async () => {
  const named = (kind) => ({ kind, namespace, name: 'absent' })
  assert.is(
    await lumovi.refusal('scale', { ...named('cm'), replicas: 1 }),
    "ConfigMaps can't be scaled.",
  )
  assert.is(
    await lumovi.refusal('restart', named('job')),
    "Only Deployments, StatefulSets and DaemonSets restart; Jobs don't.",
  )
  assert.is(
    await lumovi.refusal('restart', named('deploy')),
    `Restart Deployment absent wouldn't work: deployments.apps "absent" not found.`,
  )
  assert.match(
    await lumovi.refusal('scale', { ...named('deploy'), replicas: 10_001 }),
    'from 0 to 10000',
  )
  assert.match(
    await lumovi.refusal('restart', { ...named('deploy'), reason: 'x'.repeat(1001) }),
    'at most 1000 characters',
  )
  assert.match(await lumovi.refusal('restart', { ...named('deploy'), reason: '' }), 'needs reason')
  assert.match(
    await lumovi.refusal('restart', { ...named('deploy'), dryRun: true }),
    'no parameter "dryRun"',
  )
})

test('a restart that would replace no pod says why', async () => {
  const { spec, ...paused } = deployment('paused')
  const set = { ...deployment('manual'), kind: 'StatefulSet' }
  await apply(
    [
      { ...paused, spec: { ...spec, paused: true } },
      { ...set, spec: { ...set.spec, updateStrategy: { type: 'OnDelete' } } },
    ],
    namespace,
  )
  assert.match(
    await lumovi.refusal('restart', { kind: 'deploy', namespace, name: 'paused' }),
    /no pod would restart.*paused/,
  )
  assert.match(
    await lumovi.refusal('restart', { kind: 'sts', namespace, name: 'manual' }),
    /no pod would restart.*OnDelete/,
  )
})

test('a call returns while its change waits on, and wait_for_change tells the rest', async () => {
  const brief = await changing({ settings: { timeouts: { call: 1.5, progress: 0.1 } } })
  const target = await workload('slow')
  const heard = []
  const first = await brief.request(
    'scale',
    { ...target, replicas: 3 },
    { onprogress: ({ message }) => heard.push(message) },
  )
  const card = await brief.person.next()
  const waiting = `Still waiting for the person's answer in Lumovi: nothing has changed yet. Tell them to look at Lumovi, and call wait_for_change with id "${card.id}" to keep waiting for it.`
  assert.ok(first.text.startsWith(waiting) && !first.isError, first.text)
  assert.is(
    (
      await brief.call(
        'wait_for_change',
        { id: card.id },
        { onprogress: ({ message }) => heard.push(message) },
      )
    ).text,
    waiting,
  )
  assert.equal([...new Set(heard)], ['Waiting for the person to approve it in Lumovi'])

  brief.person.approve(card)
  await eventually(async () => (await replicas('slow')) === 3)
  assert.match(
    (await brief.call('wait_for_change', { id: card.id })).text,
    /^Scaled slow to 3 replicas, approved in Lumovi/,
  )
  assert.is(
    (await lumovi.call('wait_for_change', { id: card.id })).text,
    `No change with id "${card.id}" is waiting: it was answered a while ago, or never asked for.`,
  )
})

test('with no prompt open, the call returns early and says to open one', async () => {
  const alone = await changing()
  alone.person.close()
  const { text } = await alone.request(
    'apply_manifest',
    manifest(configMap('unseen', namespace, {})),
  )
  assert.match(text, /^Still waiting.*`lumovi review`/)

  const late = reviewer(alone.home)
  late.approve(await late.next())
  assert.match(
    (await alone.call('wait_for_change', { id: idIn(text) })).text,
    /^Created ConfigMap unseen/,
  )
})

test('an unanswered change expires, and a late yes does nothing', async () => {
  const brief = await changing({ settings: { timeouts: { change: 1 } } })
  const { card, answer } = await brief.ask(
    'apply_manifest',
    manifest(configMap('late', namespace, {})),
  )
  assert.is(
    (await answer).text,
    'Nobody approved it in Lumovi within 1 second: nothing was changed. Ask the person to look at Lumovi, and try again.',
  )
  brief.person.approve(card)
  assert.ok((await brief.call('wait_for_change', { id: card.id })).isError)
  assert.not(await find('ConfigMap', 'late', namespace))
  assert.equal(brief.home.activity(), [])
})

test('cancelling the call withdraws the change', async () => {
  const stop = new AbortController()
  lumovi
    .request('apply_manifest', manifest(configMap('cancelled', namespace, {})), {
      signal: stop.signal,
    })
    .catch(String)
  const card = await lumovi.person.next()
  stop.abort()
  assert.equal(await lumovi.person.outcome(card), { type: 'withdrawn' })
  lumovi.person.approve(card)
  assert.match((await lumovi.call('wait_for_change', { id: card.id })).text, 'withdrawn')
  assert.not(await find('ConfigMap', 'cancelled', namespace))
})

test('closing the connection withdraws its changes', async () => {
  const leaving = await changing()
  const { card, answer } = await leaving.ask(
    'apply_manifest',
    manifest(configMap('left', namespace, {})),
  )
  answer.catch(String)
  await leaving.close()
  assert.equal(await leaving.person.outcome(card), { type: 'withdrawn' })
  assert.not(await find('ConfigMap', 'left', namespace))
})

test('a repeated request has one prompt and one write', async () => {
  const target = await workload('twice')
  const { card, approve } = await lumovi.ask('restart', target)
  const again = lumovi.request('restart', { ...target, reason: 'Other words.' })
  await lumovi.call('list_clusters')
  assert.is((await approve()).text, (await again).text)
  assert.is(lumovi.person.cards.at(-1).id, card.id)
  assert.is(
    lumovi.home
      .activity()
      .filter(({ title, outcome }) => title === card.title && outcome === 'made').length,
    1,
  )
})

test('of two answers at once, one counts, and both reviewers hear which', async () => {
  const second = reviewer(lumovi.home)
  const { card, answer } = await lumovi.ask(
    'apply_manifest',
    manifest(configMap('contested', namespace, {})),
  )
  await second.next()
  second.reject(card)
  lumovi.person.approve(card)
  const outcome = await second.outcome(card)
  second.close()
  assert.equal(await lumovi.person.outcome(card), outcome)
  assert.is((await answer).isError, outcome.type === 'rejected')
  assert.is(Boolean(await find('ConfigMap', 'contested', namespace)), outcome.type === 'made')
})

test.run()
