import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import fc from 'fast-check'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import {
  ALLOW,
  apply,
  changing,
  cluster,
  deployment,
  diffOf,
  freshNamespace,
  get,
  kubectl,
  manifest,
  scratchFolder,
} from '../support/index.ts'

const HIDDEN = '(hidden by Lumovi)'
const namespace = await freshNamespace()

// The real kubectl, behind a script that keeps its arguments as `ps` would show them.
const spy = join(scratchFolder(), 'kubectl')
writeFileSync(spy, `#!/bin/sh\necho "$@" >> "${spy}.log"\nexec "${cluster.kubectl}" "$@"\n`, {
  mode: 0o755,
})
const lumovi = await changing({
  settings: { ...ALLOW, hideCredentials: false },
  env: { LUMOVI_KUBECTL: spy },
})

const secret = (name, stringData, more = {}) => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { name, namespace },
  stringData,
  ...more,
})
const stored = async (name, key) =>
  Buffer.from((await get('Secret', name, namespace)).data[key], 'base64').toString()
const patchOf = (name, patch, type?) => ({
  kind: 'secret',
  name,
  namespace,
  patch: JSON.stringify(patch),
  type,
})

test('the diff marks each key that is added, changed or removed, without values', async () => {
  await apply(
    secret('db', { kept: 'kept-value', changed: 'old-value', removed: 'gone-value' }),
    namespace,
    'kubectl',
  )
  const { card } = await lumovi.make(
    'patch_resource',
    patchOf('db', {
      stringData: { changed: 'new-value', added: 'more-value' },
      data: { removed: null },
    }),
  )
  assert.is(
    diffOf(card),
    `data:\n- changed: ${HIDDEN}\n+ changed: ${HIDDEN}  # changed\n- removed: ${HIDDEN}\n+ added: ${HIDDEN}`,
  )
  assert.equal(card.warnings, ['It changes an existing Secret.'])
  assert.equal(
    [await stored('db', 'changed'), await stored('db', 'kept')],
    ['new-value', 'kept-value'],
  )
})

test('a Secret that was read can not be applied back with its placeholders', async () => {
  await apply(secret('copied', { key: 'real-value' }))
  const { text } = await lumovi.call('get_resource', {
    cluster: 'demo',
    kind: 'secret',
    name: 'copied',
    namespace,
  })
  assert.match(await lumovi.refusal('apply_manifest', { manifest: text }), 'Leave those keys out')
  assert.match(
    await lumovi.refusal('patch_resource', patchOf('copied', { data: { key: btoa(HIDDEN) } })),
    'Leave those keys out',
  )
  assert.is(await stored('copied', 'key'), 'real-value')
})

test('a right guess at a value gets the same answers as a wrong one', async () => {
  await apply(
    [
      secret('mutable', { pin: 'right-guess' }),
      secret('frozen', { pin: 'right-guess' }, { immutable: true }),
    ],
    namespace,
    'helm',
  )
  const heard = async (guess) => {
    const texts = []
    for (const [tool, input] of [
      ['apply_manifest', manifest(secret('mutable', { pin: guess }))],
      ['patch_resource', patchOf('mutable', { stringData: { pin: guess } })],
    ]) {
      texts.push((await (await lumovi.ask(tool, input)).reject()).text)
    }
    texts.push(
      await lumovi.refusal('apply_manifest', manifest(secret('frozen', { pin: guess }))),
      await lumovi.refusal(
        'patch_resource',
        patchOf('frozen', [{ op: 'replace', path: '/data/pin', value: btoa(guess) }]),
      ),
      await lumovi.refusal(
        'patch_resource',
        patchOf('mutable', [{ op: 'test', path: '/data/pin', value: btoa(guess) }]),
      ),
      await lumovi.refusal('patch_resource', patchOf('mutable', { data: { [`${guess}!`]: '' } })),
    )
    return texts.map((text) => text.replaceAll(guess, 'GUESS'))
  }
  assert.equal(await heard('right-guess'), await heard('wrong-guess'))
})

test('a JSON patch can not move a value into view', async () => {
  await apply(
    secret(
      'moved',
      { key: 'real-value' },
      { metadata: { name: 'moved', namespace, annotations: { a: 'b' } } },
    ),
  )
  for (const op of ['copy', 'move']) {
    assert.match(
      await lumovi.refusal(
        'patch_resource',
        patchOf('moved', [{ op, from: '/data/key', path: '/metadata/annotations/a' }]),
      ),
      'could reveal',
    )
  }
})

test("a refused patch doesn't echo a workload's variables", async () => {
  await apply(
    deployment('api', { env: [{ name: 'DB_PASSWORD', value: 'hunter2-hunter2' }] }),
    namespace,
  )
  const text = await lumovi.refusal('patch_resource', {
    kind: 'deploy',
    name: 'api',
    namespace,
    patch: 'spec: { replicas: many }',
  })
  assert.match(text, 'replicas')
  assert.not.match(text, 'hunter2')
})

test('a marker planted in a Secret appears in no answer, card, file or argument', async () => {
  const markers = fc.tuple(
    fc.stringMatching(/^[A-Z][a-z]\d[A-Za-z\d]{11}$/),
    fc.stringMatching(/^[ -~]{0,12}$/),
  )
  let run = 0
  const property = fc.asyncProperty(
    markers,
    markers,
    async ([oldCore, oldRest], [newCore, newRest]) => {
      const [name, old, next] = [`planted-${++run}`, `${oldCore}${oldRest}`, `${newRest}${newCore}`]
      const annotations = {
        'kapp.k14s.io/original': JSON.stringify(secret(name, { key: old })),
        note: `was ${old}`,
      }
      await kubectl(['apply', '-f', '-'], {
        input: JSON.stringify(
          secret(name, { key: old }, { metadata: { name, namespace, annotations } }),
        ),
      })
      const reason = `Rotate it to ${next}`
      const refusals = [
        ['patch_resource', patchOf(name, { data: { key: `${next}!` } })],
        ['patch_resource', patchOf(name, { data: { other: 5 } })],
        [
          'patch_resource',
          patchOf(name, { metadata: { labels: 5 }, stringData: { key: next } }, 'merge'),
        ],
        ['patch_resource', patchOf(name, { type: 'other', stringData: { key: next } })],
        ['patch_resource', patchOf(name, { data: [{ key: next }] })],
        ['patch_resource', patchOf(name, { data: { $patch: 'what', key: btoa(next) } })],
        [
          'patch_resource',
          patchOf(name, [{ op: 'add', path: '/data/key/deeper', value: btoa(next) }]),
        ],
        ['patch_resource', patchOf(name, [{ op: 'replace', path: '/data', value: [next] }])],
        ['apply_manifest', manifest(secret(name, { 'bad key': next }))],
        ['apply_manifest', manifest(secret(name, {}, { data: { key: `${next}!` } }))],
        ['apply_manifest', manifest(secret(name, {}, { stringdata: { key: next } }))],
        [
          'apply_manifest',
          manifest(
            secret(
              `${name}-pull`,
              { '.dockerconfigjson': next },
              { type: 'kubernetes.io/dockerconfigjson' },
            ),
          ),
        ],
        ['apply_manifest', { manifest: `kind: Secret\nstringData:\n  key: *${newCore}\n` }],
        ['apply_manifest', { manifest: `kind: Secret\nstringData:\n  key: |${newCore}\n` }],
      ]
      const seen = await Promise.all(
        refusals.map(([tool, input]) => lumovi.refusal(tool, { ...input, reason })),
      )
      seen.push(
        (await lumovi.call('get_resource', { cluster: 'demo', kind: 'secret', name, namespace }))
          .text,
      )
      seen.push(
        JSON.stringify(
          await lumovi.make('apply_manifest', { ...manifest(secret(name, { key: next })), reason }),
        ),
      )
      assert.is(await stored(name, 'key'), next)
      seen.push(
        JSON.stringify(await lumovi.make('delete_resource', { kind: 'secret', name, namespace })),
      )

      const files = readdirSync(dirname(lumovi.home.path), {
        recursive: true,
        withFileTypes: true,
      }).filter((entry) => entry.isFile())
      seen.push(
        ...files.map((file) => readFileSync(join(file.parentPath, file.name), 'utf8')),
        readFileSync(`${spy}.log`, 'utf8'),
        lumovi.stderr(),
      )
      for (const form of [oldCore, newCore, btoa(old), btoa(next)]) {
        const leaks = seen.filter((text) => text.includes(form))
        assert.equal(leaks, [], leaks.join('\n'))
      }
    },
  )
  await fc.assert(property, { seed: 7, numRuns: 3, endOnFailure: true, includeErrorInReport: true })
})

test.run()
