import { unique } from './cleanup.ts'
import { apply } from './cluster.ts'

/** Installs a kind that can be scaled, and whose spec and status take anything. */
export async function customKind(kind = 'Widget', group = `${unique('test')}.example.com`) {
  const plural = `${kind.toLowerCase()}s`
  const anything = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true }
  const version = {
    name: 'v1',
    served: true,
    storage: true,
    schema: {
      openAPIV3Schema: { type: 'object', properties: { spec: anything, status: anything } },
    },
    subresources: {
      scale: { specReplicasPath: '.spec.replicas', statusReplicasPath: '.status.replicas' },
    },
  }
  const definition = {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: { group, scope: 'Namespaced', names: { kind, plural }, versions: [version] },
  }
  await apply(definition)
  const apiVersion = `${group}/v1`
  return {
    apiVersion,
    definition,
    /** As the tools and `get` take it. */
    name: `${kind}.${group}`,
    object: (name: string, spec: object = {}) => ({ apiVersion, kind, metadata: { name }, spec }),
  }
}
