import type { KubeObject, Target } from '../../kubectl/object.ts'
import { objectPath } from '../../kubectl/paths.ts'
import { readJson, readStream } from '../../kubectl/read.ts'
import type { Facts, Want, Writes } from '../facts.ts'
import { PODS } from '../kinds.ts'
import type { Hide } from '../problem.ts'
import { SECOND, timeOf } from '../time.ts'
import type { Reader } from './reader.ts'

const LOG = { tailLines: 300, limitBytes: 4_000_000 }
const LOG_KEPT = 100_000
const LOG_PATIENCE = 3 * SECOND

/** Runs a pure function of the facts, reading what it asks for, until it asks for nothing more. */
export async function conclude<T>(
  reader: Reader,
  facts: Facts,
  rule: (facts: Facts) => T,
  hide: Hide,
): Promise<T> {
  for (;;) {
    const conclusion = rule(facts)
    const wanted = [...facts.wanted]
    if (wanted.length === 0) return conclusion
    facts.wanted.clear()
    await Promise.all(
      wanted.map(async ([key, want]) => {
        const gap = want.type === 'list' && want.query.isNeeded ? want.kind : undefined
        const learned = await readWanted(reader, want, hide).catch((error: unknown) =>
          reader.noteGap(gap, error),
        )
        facts.learned.set(key, learned)
      }),
    )
  }
}

async function readWanted(reader: Reader, want: Want, hide: Hide): Promise<unknown> {
  switch (want.type) {
    case 'object':
      return (await reader.get(want.kind, want.name, want.namespace)) ?? null
    case 'writes':
      return lastWrites(reader, want)
    case 'list':
      return reader.list(want.kind, want.query, want.query.form)
    case 'log':
      // Hidden as a whole, since a private key spans lines.
      return hide(await endOfLog(reader, want)).split(/\r?\n/)
  }
}

/** These times are in managedFields, which objects.ts drops. Nothing else of the object is kept. */
async function lastWrites(reader: Reader, target: Target): Promise<Writes> {
  const accept = 'application/json;as=PartialObjectMetadata;v=v1;g=meta.k8s.io,application/json'
  const { metadata } = await reader.read((signal) =>
    readJson<KubeObject>(reader.cluster, objectPath(target), { accept, signal }),
  )
  const writes = { status: 0, rest: 0 }
  for (const { fieldsV1 = {}, time } of metadata.managedFields ?? []) {
    const part = 'f:status' in fieldsV1 ? 'status' : 'rest'
    writes[part] = Math.max(writes[part], timeOf(time))
  }
  return writes
}

function endOfLog(reader: Reader, want: Want & { type: 'log' }): Promise<string> {
  const { pod: name, namespace, container, previous } = want
  const path = objectPath({ kind: PODS, name, namespace }, 'log', { container, previous, ...LOG })
  return reader.read(async (signal) => {
    let end = ''
    const stream = await readStream(reader.cluster, path, { signal })
    for await (const chunk of stream.setEncoding('utf8'))
      end = (end + String(chunk)).slice(-LOG_KEPT)
    // Half a line may have lost the name that marks its value as a credential.
    return end.length < LOG_KEPT ? end : end.replace(/^.*/, '')
  }, LOG_PATIENCE)
}
