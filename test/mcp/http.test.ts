import { readFileSync, statSync } from 'node:fs'
import { request } from 'node:http'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import {
  atEnd,
  connect,
  eventually,
  find,
  freshNamespace,
  joinHttp,
  lumovi,
  makeHome,
  reviewer,
  startHttp,
  unique,
} from '../support/index.ts'

const namespace = await freshNamespace()
const server = await startHttp()
const { home } = server
const person = reviewer(home)

const clientInfo = { name: 'by hand', version: '1' }
const params = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo }
const HELLO = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'initialize', params })
const PING = JSON.stringify({ jsonrpc: '2.0', id: 2, method: 'ping' })

/** Without fetch, which can't set Host. */
function post(headers: object, body = HELLO, to = server) {
  const usual = {
    authorization: `Bearer ${to.token()}`,
    accept: 'application/json, text/event-stream',
    'content-type': 'application/json',
  }
  const sent = Object.entries({ ...usual, ...headers }).filter(([, value]) => value)
  return new Promise<{ status?: number; session: unknown }>((resolve, reject) => {
    request(to.url, { method: 'POST', headers: Object.fromEntries(sent) }, (response) => {
      const answer = { status: response.statusCode, session: response.headers['mcp-session-id'] }
      text(response).then(() => resolve(answer), reject)
    })
      .on('error', reject)
      .end(body)
  })
}

function creation(name: string, value = 'x') {
  const object = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, namespace } }
  const manifest = JSON.stringify({ ...object, data: { value } })
  return { cluster: 'demo', manifest, reason: 'The app needs it.' }
}

async function ask(assistant, reviewing = person) {
  const name = unique('map')
  const answer = assistant.call('apply_manifest', creation(name))
  answer.catch(() => {})
  const card = await reviewing.next(answer)
  const ending = async () => (await reviewing.outcome(card)).type
  return { answer, card, ending, made: () => find('ConfigMap', name, namespace) }
}

test('no token, a wrong token, a foreign Origin and a foreign Host are refused', async () => {
  assert.is((await post({})).status, 200)
  for (const [headers, status] of [
    [{ authorization: undefined }, 401],
    [{ authorization: 'Bearer ' }, 401],
    [{ authorization: `Bearer ${server.token().slice(1)}` }, 401],
    [{ origin: 'https://example.com' }, 403],
    [{ origin: 'null' }, 403],
    [{ origin: 'http://127.0.0.1:1' }, 403],
    [{ host: 'localhost.example.com' }, 403],
  ] as const) {
    assert.equal(await post(headers), { status, session: undefined }, JSON.stringify(headers))
  }
})

test('lumovi token prints the token alone, from a private file', async () => {
  assert.is((await lumovi(['token'], { home })).stdout, server.token())
  assert.is(statSync(join(home.path, 'token')).mode & 0o777, 0o600)
  assert.not.match(server.stderr(), server.token())
})

test('a manifest of 3 MB reaches its tool, and a far larger body is refused', async () => {
  const { call } = await joinHttp(server)
  const answer = await call('apply_manifest', {
    ...creation('big', '"'.repeat(1_490_000)),
    cluster: 'none',
  })
  assert.match(answer.text, 'There is no cluster called "none"')
  assert.is(
    (await post({ 'content-length': 21 * 1024 * 1024, connection: 'close' }, '{')).status,
    413,
  )
  assert.is((await post({}, '{')).status, 400)
})

test('each assistant has its own name and changes, and ending its session withdraws only those', async () => {
  const [claude, zed] = [await joinHttp(server), await joinHttp(server, 'Zed')]
  const [first, second] = [await ask(claude), await ask(zed)]
  assert.equal([first.card.assistant, second.card.assistant], ['Claude Code', 'Zed'])
  assert.ok((await zed.call('wait_for_change', { id: first.card.id })).isError)

  await claude.close()
  assert.is(await first.ending(), 'withdrawn')
  person.approve(second.card)
  assert.match((await second.answer).text, 'approved in Lumovi')
  assert.ok(await second.made())
  assert.not.ok(await first.made())
  const listed = await zed.call('list_resources', { cluster: 'demo', kind: 'cm', namespace })
  assert.match(listed.text, (await second.made()).metadata.name)
})

test("a dropped connection's change keeps waiting, and is made once approved", async () => {
  const assistant = await joinHttp(server)
  const change = await ask(assistant)
  await assistant.client.close()
  assert.is((await post({ 'mcp-session-id': assistant.sessionId() }, PING)).status, 200)
  person.approve(change.card)
  assert.is(await change.ending(), 'made')
  assert.ok(await change.made())
})

test('off and a new token withdraw waiting changes on both transports, and let HTTP clients go', async () => {
  const overStdio = await connect({ home, transport: 'stdio' })
  for (const args of [['token', '--new'], ['off']]) {
    const authorization = `Bearer ${server.token()}`
    const overHttp = await joinHttp(server)
    const changes = [await ask(overHttp), await ask(overStdio)]
    await lumovi(args, { home })
    for (const change of changes) {
      assert.is(await change.ending(), 'withdrawn')
      assert.match((await change.answer).text, /withdrawn/i)
      assert.not.ok(await change.made())
    }
    assert.is((await post({ 'mcp-session-id': overHttp.sessionId() }, PING)).status, 404)
    assert.is((await post({ authorization })).status, args[0] === 'off' ? 200 : 401)
  }

  const { call } = await joinHttp(server)
  assert.match((await call('list_clusters')).text, 'turned off')
  await lumovi(['on'], { home })
  assert.is((await call('list_clusters')).data.current, 'demo')
  assert.match(readFileSync(home.settingsFile, 'utf8'), 'assistants: on')
})

test('a port in use is named, and a server that is stopped withdraws its changes', async () => {
  const { port } = new URL(server.url)
  const second = await lumovi(['mcp', '--http', '--port', port], { home })
  assert.match(second.stderr, `port ${port}: it is in use`)
  assert.is(second.exitCode, 1)

  const change = await ask(await joinHttp(server))
  assert.is((await server.stop()).exitCode, 0)
  assert.match((await change.answer).text, /withdrawn/i)
})

test('a new port in the settings moves a running server, and withdraws its changes', async () => {
  home.writeSettings({ http: { port: 0 } })
  const running = lumovi(['mcp', '--http'], { home })
  atEnd(() => running.kill())
  const urls: string[] = []
  running.stderr.on('data', (chunk) => urls.push(...(String(chunk).match(/http:\S+/g) ?? [])))
  await eventually(() => urls.length === 1)
  const change = await ask(await joinHttp({ ...server, url: urls[0]! }))

  const { url, stop } = await startHttp()
  await stop()
  home.writeSettings({ http: { port: Number(new URL(url).port) } })
  assert.is(await change.ending(), 'withdrawn')
  assert.is((await post({}, HELLO, { ...server, url })).status, 200)
})

test('of the sessions that were left without a word, only the latest hundred are kept', async () => {
  const settings = { timeouts: { change: 0.001, call: 0.001 } }
  const own = await startHttp({ home: makeHome({ settings }) })
  const sessions: unknown[] = []
  while (sessions.length < 110) sessions.push((await post({}, HELLO, own)).session)
  const statusOf = async (id: unknown) => (await post({ 'mcp-session-id': id }, PING, own)).status
  assert.equal([await statusOf(sessions[0]), await statusOf(sessions[50])], [404, 200])
})

test.run()
