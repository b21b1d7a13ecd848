import { unique } from './cleanup.ts'
import { apply } from './cluster.ts'

/** A CustomResourceDefinition whose spec and status take anything. `version` adds to its v1. */
export function definition(kind: string, group: string, version: object = {}) {
  const plural = `${kind.toLowerCase()}s`
  const anything = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true }
  const schema = {
    openAPIV3Schema: { type: 'object', properties: { spec: anything, status: anything } },
  }
  const versions = [{ name: 'v1', served: true, storage: true, schema, ...version }]
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: { group, scope: 'Namespaced', names: { kind, plural }, versions },
  }
}

/** Installs such a kind, which can be scaled. */
export async function customKind(kind = 'Widget', group = `${unique('test')}.example.com`) {
  const scale = { specReplicasPath: '.spec.replicas', statusReplicasPath: '.status.replicas' }
  const scalable = definition(kind, group, { subresources: { scale } })
  await apply(scalable)
  const apiVersion = `${group}/v1`
  return {
    apiVersion,
    definition: scalable,
    /** As the tools and `get` take it. */
    name: `${kind}.${group}`,
    object: (name: string, spec: object = {}) => ({ apiVersion, kind, metadata: { name }, spec }),
  }
}
