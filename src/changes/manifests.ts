import type { KubeObject } from '../kubectl/object.ts'
import { hideSecretValues, isSecret } from '../redact/secrets.ts'
import { Failure } from '../text/failure.ts'
import { isMap, mapValues, valueAt, without } from '../text/json.ts'
import { writeYaml } from '../text/write-yaml.ts'
import { settable } from './diff.ts'
import { readDocuments } from './documents.ts'

/** The objects in a text, as documents or in a List. They aren't checked yet. */
export function objectsIn(text: string): unknown[] {
  return readDocuments(text, 'The manifest').flatMap((document) => {
    const items = valueAt(document, ['items'])
    return Array.isArray(items) && String(valueAt(document, ['kind'])).endsWith('List')
      ? items
      : document
  })
}

/** An object ready to apply, without what a diff would leave out, such as a pasted status. */
export function manifestOf(object: unknown): KubeObject {
  const needed = [['apiVersion'], ['kind'], ['metadata', 'name']].map((path) =>
    valueAt(object, path),
  )
  if (!needed.every((value) => typeof value === 'string' && value !== '')) {
    const hint = valueAt(object, ['metadata', 'generateName'])
      ? " generateName can't be applied: give a name."
      : ''
    throw new Failure(`A manifest needs apiVersion, kind and metadata.name.${hint}`)
  }
  const manifest = settable(object as KubeObject)
  return isSecret(manifest) ? withDataOnly(manifest) : manifest
}

/** `stringData` would take keys over from their managers with no conflict, and so no warning. */
function withDataOnly(secret: KubeObject): KubeObject {
  const [data, stringData] = ['data', 'stringData'].map((field) => {
    const values = secret[field] ?? {}
    if (isMap(values) && Object.values(values).every((value) => typeof value === 'string'))
      return values
    throw new Failure(
      `A Secret's ${field} must give each key a text: put numbers, true and false in quotes.`,
    )
  })
  const encoded = mapValues(stringData ?? {}, (value) =>
    Buffer.from(String(value)).toString('base64'),
  )
  const merged = { ...data, ...encoded }
  return {
    ...without(secret, ['data', 'stringData']),
    ...(Object.keys(merged).length > 0 && { data: merged }),
  } as KubeObject
}

/** The text as the assistant gave it, unless it holds a Secret: that is written anew, and hidden. */
export function shownManifest(text: string, manifests: KubeObject[]): string {
  if (!manifests.some(isSecret)) return text
  return manifests
    .map((manifest) => writeYaml(isSecret(manifest) ? hideSecretValues(manifest) : manifest))
    .join('\n---\n')
}
