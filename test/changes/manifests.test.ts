import { test } from 'uvu'
import * as assert from 'uvu/assert'
import {
  ALLOW,
  apply,
  changing,
  configMap,
  customKind,
  deployment,
  find,
  freshNamespace,
  get,
  kubectl,
  list,
  manifest,
  rolledOut,
} from '../support/index.ts'

const namespace = await freshNamespace()
const widget = await customKind()
const lumovi = await changing({ settings: ALLOW })
const refusal = (text) => lumovi.refusal('apply_manifest', { manifest: text })
const head = (name) =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n  namespace: ${namespace}\n`

async function applied(text) {
  const { text: answer, isError } = await lumovi.request('apply_manifest', { manifest: text })
  assert.not(isError, answer)
  return answer
}

test('a manifest as people really save it gives the same object', async () => {
  const clean = (name) =>
    `${head(name)}data:\n  a: привет 世界 🎉\n  b: привет 世界 🎉\n  c: |\n    one\n    two\n`
  const data = { a: 'привет 世界 🎉', b: 'привет 世界 🎉', c: 'one\ntwo\n' }
  const forms = {
    bom: `\ufeff${clean('bom')}`,
    crlf: clean('crlf').replaceAll('\n', '\r\n'),
    cr: clean('cr').replaceAll('\n', '\r'),
    fenced: ['```yaml', `${clean('fenced')}\`\`\``, ''].join('\n'),
    dashes: `---\n# A comment\n${clean('dashes')}---\n`,
    anchors: `${head('anchors')}data:\n  <<: { c: "one\\ntwo\\n" }\n  a: &word привет 世界 🎉\n  b: *word\n`,
    tabs: JSON.stringify(configMap('tabs', namespace, data), null, '\t'),
    list: JSON.stringify({
      apiVersion: 'v1',
      kind: 'List',
      items: [configMap('list', namespace, data)],
    }),
  }
  await Promise.all(Object.values(forms).map(applied))
  for (const name of Object.keys(forms))
    assert.equal((await get('ConfigMap', name, namespace)).data, data, name)
})

test('values are stored as kubectl apply stores them, and what is read applies back unchanged', async () => {
  const text = (
    name,
  ) => `apiVersion: ${widget.apiVersion}\nkind: Widget\nmetadata: { name: ${name}, namespace: ${namespace} }
spec: { mode: 0644, on: "yes", bare: no, day: 2027-01-02, time: "1:30", big: 9007199254740993, text: "0644", odd: "a\\u2028<b>" }`
  await applied(text('ours'))
  await kubectl(['apply', '-f', '-'], { input: text('theirs') })
  const stored = (name) =>
    kubectl(['get', widget.name, name, '-n', namespace, '-o', 'jsonpath={.spec}'])
  assert.is(await stored('ours'), await stored('theirs'))
  assert.match(await stored('ours'), '9007199254740993')

  const read = await lumovi.call('get_resource', {
    cluster: 'demo',
    kind: widget.name,
    name: 'ours',
    namespace,
  })
  assert.match(await applied(read.text), 'nothing to change')
  await lumovi.request('patch_resource', {
    kind: widget.name,
    name: 'ours',
    namespace,
    patch: 'spec: { big: 9007199254740995, odd: null }',
  })
  assert.match(await stored('ours'), /9007199254740995(?!.*odd)/)
})

test('a manifest pasted from kubectl get applies, also as a copy', async () => {
  await apply(deployment('pasted'), namespace, 'lumovi')
  await rolledOut('Deployment', 'pasted', namespace)
  const text = await kubectl([
    'get',
    'deploy/pasted',
    '-n',
    namespace,
    '-o',
    'yaml',
    '--show-managed-fields',
  ])
  await applied(text.replace('\n  replicas: 1', '\n  replicas: 2'))
  await applied(text.replace('\n  name: pasted', '\n  name: copy'))
  assert.is((await get('Deployment', 'pasted', namespace)).spec.replicas, 2)
  assert.ok(await get('Deployment', 'copy', namespace))
})

test('a manifest that is not one whole object is refused, naming the cause', async () => {
  const count = async () => (await list('ConfigMap', namespace)).length
  const before = await count()
  const two = [configMap('a', namespace, {}), configMap('b', namespace, {})]
  assert.match(
    await refusal(`${head('a')}---\n${head('b')}`),
    /^Apply one object at a time: this has 2\./,
  )
  assert.match(
    await refusal(JSON.stringify({ apiVersion: 'v1', kind: 'List', items: two })),
    'this has 2.',
  )
  assert.match(await refusal('a: [1\nb: 2'), /^The manifest isn't valid YAML: .*line \d/)
  assert.match(
    await refusal(`${head('a')}data: { a: "1", a: "2" }`),
    'a key is repeated, at line 6',
  )
  for (const text of [head('a').replaceAll('  ', '\u00a0\u00a0'), head('a').replace(' ', '\u00a0')])
    assert.match(await refusal(text), 'a no-break space')
  assert.match(
    await refusal(`// Flags\n${JSON.stringify(two[0], null, 2)}`),
    'a comment begins with #',
  )
  for (const text of ['kind: ConfigMap', 'words', '# nothing'])
    assert.is(await refusal(text), 'A manifest needs apiVersion, kind and metadata.name.')
  assert.match(
    await refusal('{ apiVersion: v1, kind: ConfigMap, metadata: { generateName: a- } }'),
    'generateName',
  )
  assert.match(
    await refusal('{ apiVersion: v1, kind: ConfigMap, metadata: { name: a } }'),
    'ConfigMaps are namespaced',
  )
  assert.match(await refusal(`${head('a')}dat: { a: "1" }`), /wouldn't work: .*\.dat/)
  assert.match(await refusal(`${head('a')}  lables: { a: b }`), /wouldn't work: .*lables/)
  assert.match(
    await refusal(
      manifest(
        { apiVersion: widget.apiVersion, kind: 'Widget', metadata: { name: 'a' }, spce: {} },
        namespace,
      ).manifest,
    ),
    'spce',
  )
  assert.is(await count(), before)
})

test('an object with items, which kubectl would apply in its place, is refused', async () => {
  const outer = { ...configMap('outer', namespace, {}), items: [configMap('inner', namespace, {})] }
  assert.match(await refusal(JSON.stringify(outer)), 'Only a List can have items')
  assert.not(await find('ConfigMap', 'inner', namespace))
})

test('several manifests may come as a list of texts, or as JSON objects in a row', async () => {
  const row = ['row-1', 'row-2'].map((name) =>
    JSON.stringify(configMap(name, namespace, {}), null, 2),
  )
  for (const manifests of [[head('text-1'), head('text-2')], row.join('\r\n')])
    await lumovi.request('apply_manifests', { manifests })
  for (const name of ['text-1', 'text-2', 'row-1', 'row-2'])
    assert.ok(await find('ConfigMap', name, namespace), name)
})

test('among several manifests, a refusal says which one it is about', async () => {
  const second = (text) =>
    lumovi.refusal('apply_manifests', { manifests: `${head('a')}---\n${text}` })
  assert.match(await second(head('404')), /^Object 2: .* needs quotes/)
  assert.match(
    await second(`${head('db-password')}data: { a b: c }`),
    '[ConfigMap db-password] The ConfigMap',
  )
})

test('a manifest past a limit is refused, naming the limit', async () => {
  const bomb = Array.from(
    { length: 12 },
    (_, level) => `a${level + 1}: &a${level + 1} [${`*a${level}, `.repeat(9)}]`,
  ).join('\n')
  assert.match(await refusal(`${head('a')}data: { a: ${'x'.repeat(3.1 * 2 ** 20)} }`), '3 MB')
  assert.match(await refusal(`a: &a ${'x'.repeat(2 ** 20)}\nb: [${'*a, '.repeat(900)}]`), '3 MB')
  assert.match(await refusal(`a: ${'['.repeat(10_000)}${']'.repeat(10_000)}`), '100 levels')
  assert.match(await refusal(`${'{"a":'.repeat(10_000)}1${'}'.repeat(10_000)}`), '100 levels')
  assert.match(await refusal(`a0: &a0 x\n${bomb}`), 'aliases')
})

test('a value that an answer shortened can not be applied back', async () => {
  await apply(configMap('huge', namespace, { text: 'x'.repeat(500_000) }), namespace, 'lumovi')
  const read = await lumovi.call('get_resource', {
    cluster: 'demo',
    kind: 'cm',
    name: 'huge',
    namespace,
  })
  assert.match(await refusal(read.text), 'shortened')
  assert.is((await get('ConfigMap', 'huge', namespace)).data.text.length, 500_000)
})

test.run()
