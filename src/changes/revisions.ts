import type { Deployment } from 'kubernetes-types/apps/v1.d.ts'
import type { PodTemplateSpec } from 'kubernetes-types/core/v1.d.ts'
import type { Cluster } from '../kubectl/clusters.ts'
import { builtIn, type KubeObject, type Served } from '../kubectl/object.ts'
import { listObjects } from '../kubectl/objects.ts'
import { valueAt, without } from '../text/json.ts'
import { age } from '../text/words.ts'

export const CHANGE_CAUSE = 'kubernetes.io/change-cause'

export interface Revision {
  number: number
  template: PodTemplateSpec
  createdAt: string | undefined
  cause: string | undefined
}

const REPLICA_SETS = builtIn('apps/v1', 'ReplicaSet', 'replicasets')
const CONTROLLER_REVISIONS = builtIn('apps/v1', 'ControllerRevision', 'controllerrevisions')

/** A workload's history, the latest first. */
export async function revisionsOf(cluster: Cluster, workload: KubeObject): Promise<Revision[]> {
  const { namespace, uid } = workload.metadata
  const labels = Object.entries((workload as Served<Deployment>).spec?.selector.matchLabels ?? {})
  const labelSelector = labels.map((label) => label.join('=')).join()
  const kind = workload.kind === 'Deployment' ? REPLICA_SETS : CONTROLLER_REVISIONS
  const records = await listObjects(cluster, kind, { namespace, labelSelector })
  return records
    .filter(({ metadata }) => metadata.ownerReferences?.some((owner) => owner.uid === uid))
    .map(revisionOf)
    .filter(({ number }) => number > 0)
    .toSorted((a, b) => b.number - a.number)
}

function revisionOf(record: KubeObject): Revision {
  const { annotations, creationTimestamp } = record.metadata
  return {
    number: Number(record['revision'] ?? annotations?.['deployment.kubernetes.io/revision']),
    template: templateIn(record['data'] ?? record),
    createdAt: creationTimestamp,
    cause: annotations?.[CHANGE_CAUSE],
  }
}

/** The pod template of a workload or a revision, without what the controllers add to it. */
export function templateIn(holder: unknown): PodTemplateSpec {
  const { metadata = {}, spec } = valueAt(holder, ['spec', 'template']) as PodTemplateSpec
  const labels = without(metadata.labels ?? {}, ['pod-template-hash']) as Record<string, string>
  return { metadata: { ...without(metadata, ['creationTimestamp']), labels }, spec }
}

/** `3: shop/cart:1.4, 2d old` */
export function describeRevision({ number, template, createdAt }: Revision): string {
  return `${number}: ${template.spec?.containers.map(({ image }) => image).join(' and ')}, ${age(createdAt)} old`
}
