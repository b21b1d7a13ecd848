import { readFileSync, rmSync, writeFileSync } from 'node:fs'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { execa } from 'execa'
import { processesWith } from '../support/processes.ts'
import {
  account,
  apply,
  changing,
  cluster,
  configMap,
  connect,
  deployment,
  freshNamespace,
  get,
  makeHome,
  startRelay,
} from '../support/index.ts'

const namespace = await freshNamespace()
await apply(configMap('flags', namespace, { a: '1' }))
const flags = (name) => ({ cluster: name, kind: 'cm', name: 'flags', namespace })
const names = ({ data }) => data.clusters.map(({ name }) => name)

test('list_clusters gives each context with its server, namespace and policy', async () => {
  const home = makeHome({
    contexts: { demo: { namespace: 'shop' }, sandbox: {} },
    settings: { clusters: { sandbox: { changes: 'never' } } },
  })
  const { call } = await connect({ home })
  const { server } = cluster
  assert.equal((await call('list_clusters')).data, {
    current: 'demo',
    clusters: [
      { name: 'demo', server, namespace: 'shop', changes: 'ask' },
      { name: 'sandbox', server, changes: 'never' },
    ],
  })
  assert.is(
    (await call('list_kinds', { cluster: 'prod' })).text,
    'There is no cluster called "prod". These are: demo, sandbox',
  )
})

test('contexts are as kubectl sees them, in several files and after edits', async () => {
  const [home, other] = [makeHome(), makeHome({ contexts: { extra: {} } })]
  const { call } = await connect({
    home,
    env: { KUBECONFIG: `${home.kubeconfig}:/no/such/file:${other.kubeconfig}` },
  })
  assert.equal(names(await call('list_clusters')), ['demo', 'extra'])
  other.writeContexts({ extra: {}, added: {} })
  assert.not((await call('get_resource', flags('added'))).isError)

  rmSync(other.kubeconfig)
  writeFileSync(
    home.kubeconfig,
    readFileSync(home.kubeconfig, 'utf8').replace('"current-context": "demo",', ''),
  )
  assert.equal(Object.keys((await call('list_clusters')).data), ['clusters'])
  writeFileSync(home.kubeconfig, 'apiVersion: v1\nkind: Config\ncontexts: null\n')
  assert.match((await call('list_clusters')).text, /There are no clusters.*KUBECONFIG/)
  writeFileSync(home.kubeconfig, 'contexts: [')
  assert.match((await call('list_clusters')).text, home.kubeconfig)
})

test('without kubectl the server starts, and names what is missing', async () => {
  for (const env of [
    { LUMOVI_KUBECTL: '/no/such/kubectl' },
    { LUMOVI_KUBECTL: '', PATH: '/no/such' },
  ]) {
    const { call } = await connect({ env })
    assert.match((await call('list_clusters')).text, /can't run \S*kubectl.*lumovi doctor/)
  }
})

test('kubectl needs nothing else on the PATH', async () => {
  const lumovi = await changing({ env: { PATH: '/no/such' } })
  await lumovi.make('patch_resource', { ...flags('demo'), patch: 'data: { b: bare }' })
  assert.is((await get('ConfigMap', 'flags', namespace)).data.b, 'bare')
})

test('starting and listing 200 contexts contacts none', async () => {
  const relay = await startRelay()
  const contexts = Object.fromEntries(
    Array.from({ length: 200 }, (_, index) => [`c${index}`, { server: relay.server }]),
  )
  const home = makeHome({ contexts })
  assert.is(names(await (await connect({ home })).call('list_clusters')).length, 200)
  assert.equal([relay.requests, processesWith(home.path)], [[], []])
})

test('parallel calls each reach their own context while the kubeconfig changes, and never write it', async () => {
  const home = makeHome({ contexts: { admin: {}, nobody: { token: (await account()).token } } })
  const { call } = await connect({ home })
  const burst = () =>
    Promise.all(
      Array.from({ length: 20 }, (_, index) =>
        call('get_resource', flags(index % 2 ? 'nobody' : 'admin')),
      ),
    )
  const first = burst()
  await execa(cluster.kubectl, ['config', 'use-context', 'nobody'], { env: home.env })
  const written = readFileSync(home.kubeconfig, 'utf8')
  for (const answers of await Promise.all([first, burst()])) {
    answers.forEach(({ text }, index) =>
      assert.match(text, index % 2 ? 'forbidden' : 'name: flags'),
    )
  }
  assert.is(readFileSync(home.kubeconfig, 'utf8'), written)
})

test('a hidden cluster is answered as one that does not exist', async () => {
  const home = makeHome({
    contexts: { 'eu-pci-1': {}, demo: {} },
    settings: { clusters: { '*pci*': { changes: 'hidden' } } },
  })
  const { call } = await connect({ home })
  assert.not.match((await call('list_clusters')).text, 'pci')
  for (const [tool, more] of [
    ['get_resource', {}],
    ['delete_resource', { reason: 'Why not.' }],
  ]) {
    const answer = async (name) =>
      (await call(tool, { ...flags(name), ...more })).text.replace(name, 'NAME')
    assert.is(await answer('eu-pci-1'), await answer('eu-pci-2'))
  }
})

test('a context with an odd name works, and the command shown for it runs', async () => {
  const odd = ['arn:aws:eks:eu-west-1:1:cluster/a', "my cluster's $(id)", '--all']
  const lumovi = await changing({ contexts: Object.fromEntries(odd.map((name) => [name, {}])) })
  await apply(deployment('web', { replicas: 0 }), namespace)
  for (const [index, name] of odd.entries()) {
    const { command } = await lumovi.preview('scale', {
      cluster: name,
      kind: 'deploy',
      name: 'web',
      namespace,
      replicas: index + 1,
    })
    await execa('sh', ['-c', command.replace(/^kubectl/, '"$LUMOVI_KUBECTL"')], {
      env: lumovi.home.env,
    })
    assert.is((await get('Deployment', 'web', namespace)).spec.replicas, index + 1)
  }
})

test.run()
