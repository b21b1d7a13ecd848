import { get } from '../support/index.ts'

/** Ways to write, read and patch the Secrets of one namespace. */
export function secretsIn(namespace: string) {
  return {
    secret: (name: string, stringData: object, more = {}) => ({
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { name, namespace },
      stringData,
      ...more,
    }),
    stored: async (name: string, key: string) =>
      Buffer.from((await get('Secret', name, namespace)).data[key], 'base64').toString(),
    /** The arguments of patch_resource. */
    patchOf: (name: string, patch: object, type?: string) => ({
      kind: 'secret',
      name,
      namespace,
      patch: JSON.stringify(patch),
      type,
    }),
  }
}
