import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { WaitingList } from '../../src/changes/waiting.ts'
import {
  changing,
  configMap,
  eventually,
  find,
  freshNamespace,
  manifest,
  reviewer,
} from '../support/index.ts'
import { twoReplicasIn } from './two-replicas.ts'

const namespace = await freshNamespace()
const lumovi = await changing()
const { workload, replicas } = twoReplicasIn(namespace)
const idIn = (text) => /with id "(\w+)"/.exec(text)[1]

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
  await eventually(async () =>
    (await brief.call('wait_for_change', { id: card.id })).text.startsWith('No change with id'),
  )
})

test('a yes comes too late once the clock has passed, though the timer slept', async () => {
  const waiting = new WaitingList()
  const card = { id: 'slept', expiresAt: Date.now() + 60_000 }
  const decision = waiting.wait(card)
  card.expiresAt = Date.now() - 1
  waiting.answer(card.id, { type: 'approve' })
  assert.equal(await decision, { type: 'expire' })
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

test('cancelling wait_for_change withdraws it too', async () => {
  const brief = await changing({ settings: { timeouts: { call: 0.1 } } })
  await brief.request('apply_manifest', manifest(configMap('given-up', namespace, {})))
  const card = await brief.person.next()
  brief.home.writeSettings({ timeouts: { progress: 0.1 } })
  const stop = new AbortController()
  brief
    .call(
      'wait_for_change',
      { id: card.id },
      { signal: stop.signal, onprogress: () => stop.abort() },
    )
    .catch(String)
  assert.equal(await brief.person.outcome(card), { type: 'withdrawn' })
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
  const again = lumovi.request('restart', { ...target, kind: 'Deployment', reason: 'Other words.' })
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
