import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { cliPath, lumovi, openTerminal, scratchFolder } from '../support/index.ts'

const YAML = `apiVersion: apps/v1
kind: Deployment
metadata: { name: cart, namespace: shop }
spec: { replicas: 3 }
status: { replicas: 3, updatedReplicas: 3, readyReplicas: 2 }
---
apiVersion: v1
kind: Namespace
metadata: { name: shop }
`
const JUDGED = [
  {
    kind: 'Deployment',
    name: 'cart',
    namespace: 'shop',
    label: 'Degraded',
    level: 'warning',
    reason: '2 of 3 ready',
  },
  { kind: 'Namespace', name: 'shop', label: 'Active', level: 'healthy' },
]
const piped = (input: string, ...args: string[]) =>
  lumovi(['health', '-f', '-', ...args], { input })

test('a file saved on Windows gives each object in order, as JSON', async () => {
  const file = join(scratchFolder(), 'shop.yaml')
  writeFileSync(file, `\ufeff---\n${YAML}---\n`.replaceAll('\n', '\r\n'))
  const { stdout } = await lumovi(['health', '-f', file, '-o', 'json'])
  assert.equal(JSON.parse(stdout), JUDGED)
})

test('a person gets a table and a count', async () => {
  assert.equal((await piped(YAML)).stdout.split('\n'), [
    'NAMESPACE  OBJECT           HEALTH',
    'shop       Deployment/cart  Degraded (warning): 2 of 3 ready',
    '           Namespace/shop   Active (healthy)',
    '',
    '2 objects: 1 warning, 1 healthy',
  ])
})

test('in a terminal, a long reason is wrapped under its row', async () => {
  const file = join(scratchFolder(), 'pod.json')
  const status = {
    phase: 'Failed',
    reason: 'Evicted',
    message: 'The node was low on memory. '.repeat(4).trim(),
  }
  writeFileSync(
    file,
    JSON.stringify({ apiVersion: 'v1', kind: 'Pod', metadata: { name: 'a' }, status }),
  )
  const terminal = openTerminal(process.execPath, [cliPath, 'health', '-f', file])
  await terminal.exited
  assert.equal(terminal.screen().split('\n').slice(1, 4), [
    'Pod/a   Evicted (critical)',
    '    The node was low on memory. The node was low on memory. The node was low on',
    '    memory. The node was low on memory.',
  ])
})

test("a list's items take its kind, and their text can't drive the terminal", async () => {
  const status = { phase: 'Failed', reason: 'Evicted', message: '\x1b[2Jgone' }
  const list = { apiVersion: 'v1', kind: 'PodList', items: [{ metadata: { name: 'a' }, status }] }
  assert.match(
    (await piped(JSON.stringify(list))).stdout,
    'Pod/a   Evicted (critical): \\x1b[2Jgone',
  )
})

test('bad input gets an error that names its cause, and no output', async () => {
  const mistyped =
    '{ apiVersion: v1, kind: Node, metadata: { name: a }, status: { conditions: 1 } }'
  for (const [run, cause] of [
    [piped(''), 'is empty'],
    [piped('a: [1'), "isn't valid YAML"],
    [piped(`${YAML}---\nname: x`), 'no apiVersion or kind in object 3'],
    [piped(mistyped), 'Node a has a field of the wrong type'],
    [lumovi(['health', '-f', 'absent.yaml']), 'absent.yaml'],
  ] as const) {
    const { exitCode, stdout, stderr } = await run
    assert.match(stderr, cause)
    assert.equal([exitCode, stdout], [1, ''])
  }
})

test.run()
