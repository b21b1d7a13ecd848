import { countTokens } from 'gpt-tokenizer'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { stringify } from 'yaml'
import { connectApi } from '../../fixtures/cluster/index.ts'
import { type Fault, faults, quietScenes, stageScene } from '../../fixtures/faults/index.ts'
import { connect, eventually, makeHome, ownCluster } from '../support/index.ts'

// Its own cluster, because broken nodes and APIs would disturb other tests.
const cluster = await ownCluster({ metrics: true })
const api = connectApi(cluster)
await Promise.all([...faults, ...quietScenes].map((scene) => stageScene(api, scene)))
const { call } = await connect({ home: makeHome({ cluster }) })

const diagnose = (namespace?: string) => call('find_problems', { cluster: 'demo', namespace })
const isOf = (fault: Fault) => (problem: any) =>
  problem.object === fault.object && (problem.namespace ?? fault.name) === fault.name
const identities = ({ data }: any) =>
  data.problems.map((it: any) => `${it.namespace} ${it.object}`).sort()

for (const fault of faults) {
  test(`${fault.name} is one problem that names its cause, in under 400 tokens`, () =>
    eventually(async () => {
      const { data, text } = await diagnose(fault.isClusterWide ? undefined : fault.name)
      const problems = fault.isClusterWide ? data.problems.filter(isOf(fault)) : data.problems
      assert.equal(
        problems?.map(({ object }: any) => object),
        [fault.object],
        text,
      )
      const told = Object.values(problems[0]).join('\n')
      for (const words of fault.says)
        assert.ok(told.includes(words), `"${words}" is not in:\n${text}`)
      const tokens = countTokens(fault.isClusterWide ? stringify(problems) : text)
      assert.ok(tokens < 400, `${tokens} tokens:\n${text}`)
    }))
}

for (const { name } of quietScenes) {
  test(`${name} is no problem`, async () => {
    const { data, text } = await diagnose(name)
    assert.match(
      text,
      /^(?:# )?(?:Nothing is wrong|No unhealthy objects|No problems were found) in /,
    )
    assert.equal(data.problems ?? [], [])
  })
}

test('the whole cluster has one problem for each fault, the critical ones first', async () => {
  const { data, text } = await diagnose()
  for (const fault of faults) assert.is(data.problems.filter(isOf(fault)).length, 1, fault.name)
  assert.is(data.problems.length, faults.length, text)
  const levels = data.problems.map(({ status }: any) => /\((critical|warning)\)/.exec(status)![1])
  assert.equal(levels, levels.toSorted())
})

test('one-shot reads, which get no Tables, find the same problems', async () => {
  const oneShot = await connect({ home: makeHome({ cluster, settings: { reads: 'one-shot' } }) })
  const expected = identities(await diagnose())
  await eventually(async () =>
    assert.equal(identities(await oneShot.call('find_problems', { cluster: 'demo' })), expected),
  )
})

test.run()
