import { countTokens } from 'gpt-tokenizer'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { stringify } from 'yaml'
import { connectApi } from '../../fixtures/cluster/index.ts'
import {
  type Fault,
  faults,
  lookalikes,
  moreFaults,
  soundScenes,
  stageScene,
} from '../../fixtures/faults/index.ts'
import { connect, eventually, makeHome, ownCluster } from '../support/index.ts'

// Its own cluster, because broken nodes and APIs would disturb other tests.
const cluster = await ownCluster({ metrics: true })
const api = connectApi(cluster)
await Promise.all([...faults, ...soundScenes].map((scene) => stageScene(api, scene)))
const { call } = await connect({ home: makeHome({ cluster }) })

const diagnose = (namespace?: string) => call('find_problems', { cluster: 'demo', namespace })
const isNamed = ({ object }: Fault, name: string) =>
  typeof object === 'string' ? name === object : object.test(name)
const isOf = (fault: Fault) => (problem: any) =>
  isNamed(fault, problem.object) && (problem.namespace ?? fault.name) === fault.name
const identities = ({ data }: any) =>
  data.problems.map((it: any) => `${it.namespace} ${it.object}`).sort()

const costs = new Map<string, number>()

function testFault(fault: Fault): void {
  test(`${fault.name} is one problem that names its cause, in under 400 tokens`, () =>
    eventually(async () => {
      const { data, text } = await diagnose(fault.isClusterWide ? undefined : fault.name)
      const problems = fault.isClusterWide ? data.problems.filter(isOf(fault)) : data.problems
      assert.equal(
        problems?.map(({ object }: any) => isNamed(fault, object)),
        [true],
        text,
      )
      const told = Object.values(problems[0]).join('\n')
      for (const words of fault.says)
        assert.ok(told.includes(words), `"${words}" is not in:\n${text}`)
      const tokens = countTokens(fault.isClusterWide ? stringify(problems) : text)
      assert.ok(tokens < 400, `${tokens} tokens:\n${text}`)
      costs.set(fault.name, tokens)
    }))
}

faults.forEach(testFault)

for (const { name } of soundScenes) {
  test(`${name} is no problem`, async () => {
    const { data, text } = await diagnose(name)
    assert.match(
      text,
      /^(?:# )?(?:Nothing is wrong|No unhealthy objects|No problems were found) in /,
      text,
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

test('with more faults than fit in an answer, the rest are counted', async () => {
  await Promise.all([...moreFaults, ...lookalikes].map((scene) => stageScene(api, scene)))
  await eventually(async () => {
    const { data } = await diagnose()
    assert.is(data.problems.length, 40)
    assert.match(data.notShown, /^\d+ more problems, \d+ critical, in /)
  })
})

moreFaults.forEach(testFault)

for (const { name } of lookalikes) {
  test(`${name} stays two problems`, () =>
    eventually(async () => {
      const { data, text } = await diagnose(name)
      assert.equal(
        data.problems?.map(({ object }: any) => object).sort(),
        ['Deployment/cart', 'Deployment/web'],
        text,
      )
    }))
}

test.after(() => {
  const sorted = [...costs.values()].sort((a, b) => a - b)
  console.log(
    `${sorted.length} faults: median ${sorted[sorted.length >> 1]} tokens, most ${sorted.at(-1)}`,
  )
})

test.run()
