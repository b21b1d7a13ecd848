import type { Namespace } from 'kubernetes-types/core/v1.d.ts'
import { groupOf, isBuiltIn, type KubeObject } from '../../kubectl/object.ts'
import { fieldIs } from '../../kubectl/paths.ts'
import { valueAt } from '../../text/json.ts'
import { blockersOf, deletionCause } from '../causes/deletion.ts'
import { nodeOf, symptom } from '../causes/pod.ts'
import { distinct } from '../collections.ts'
import type { Facts } from '../facts.ts'
import { type Cause, type Finding, type Ref, refOf } from '../finding.ts'
import { healthOf, isUnwell } from '../health/index.ts'
import { NAMESPACES, NODES, PODS } from '../kinds.ts'
import { A_MOMENT, createdAt, timeOf } from '../time.ts'

/** Controllers of Kubernetes' own lift these as soon as the pods have stopped. */
const FOREIGN_FINALIZER =
  /(?<!\S)(?![\w.]*kubernetes\.io\/|foregroundDeletion)\S+ in \d+ resource instances|Discovery failed|Failed to delete/

export function nodeFindings(facts: Facts): Finding[] {
  // In one namespace, a node matters only as far as its pods there suffer.
  const nodes = facts.namespace
    ? distinct(facts.all(PODS).flatMap((pod) => nodeOf(pod, facts) ?? []))
    : facts.all(NODES)
  return nodes.flatMap((node) => {
    const { label, level, reason } = healthOf(node, facts.now)
    const isJoining =
      level === 'critical' &&
      facts.now - createdAt(node) < A_MOMENT &&
      /not initialized|not reported/.test(reason ?? '')
    if (!isUnwell({ label, level }) || isJoining || node.metadata.deletionTimestamp) return []
    if (label === 'Cordoned' && facts.namespace) return []
    const explain = (known: Facts): Cause => {
      if (label === 'Cordoned') return { text: 'it is cordoned, and takes no new pods' }
      const fieldSelector = `${fieldIs('spec.nodeName', node.metadata.name)},status.phase!=Succeeded`
      const pods = known.list(PODS, { namespace: known.namespace, fieldSelector, form: 'metadata' })
      return {
        text: `${label}${reason ? `: ${reason}` : ''}`,
        evidence: [known.warnings(node)[0]?.message],
        affects: pods?.map(refOf),
      }
    }
    return { ref: refOf(node), object: node, health: { label, level }, explain }
  })
}

/** Pods are judged with their owners. */
export function deletionFindings(facts: Facts): Finding[] {
  const isStuck = (object: KubeObject): boolean => {
    const { deletionTimestamp, finalizers = [] } = object.metadata
    if (!deletionTimestamp || object.kind === 'Pod') return false
    const isOld = facts.now - timeOf(deletionTimestamp) > A_MOMENT
    if (object.kind !== NAMESPACES.kind) return isOld && finalizers.length > 0
    return (
      isOld || blockersOf(object as Namespace).some((blocker) => FOREIGN_FINALIZER.test(blocker))
    )
  }
  return [...facts.survey.values()]
    .flatMap((objects) => objects.filter(isStuck))
    .map((object) => ({
      ref: refOf(object),
      object,
      health: { label: 'Terminating', level: 'warning' },
      explain(known) {
        const { namespace } = object.metadata
        const culprits = namespace ? [{ kind: NAMESPACES.kind, name: namespace }] : []
        const cause = deletionCause(object, known) ?? symptom(object, known)
        return {
          culprits: culprits.filter((ref) => known.surveyed(ref)?.metadata.deletionTimestamp),
          ...cause,
        }
      },
    }))
}

export function customFindings(
  facts: Facts,
  isJudgedElsewhere: (object: KubeObject) => boolean,
): Finding[] {
  return [...facts.survey.values()]
    .filter(
      ([first]) => first && !isBuiltIn(groupOf(first.apiVersion)) && !isJudgedElsewhere(first),
    )
    .flat()
    .filter((object) => !object.metadata.deletionTimestamp && isUnwell(healthOf(object, facts.now)))
    .map((object) => customFinding(object, facts, referencesOf(object, facts)))
}

export function customFinding(object: KubeObject, facts: Facts, culprits: Ref[]): Finding {
  const { label, level } = healthOf(object, facts.now)
  return {
    ref: refOf(object),
    object,
    health: { label, level },
    explain: (known) => ({ ...symptom(object, known), culprits }),
  }
}

/** The unwell custom objects that its spec refers to, as an `issuerRef` or a `sourceRef` does. */
function referencesOf({ spec, metadata }: KubeObject, facts: Facts): Ref[] {
  return Object.entries(spec ?? {}).flatMap(([field, link]) => {
    const [kind, name, namespace = metadata.namespace] = ['kind', 'name', 'namespace'].map(
      (key) => valueAt(link, [key]) as string | undefined,
    )
    if (!field.endsWith('Ref') || !kind || !name) return []
    return [...facts.survey.keys()]
      .filter((known) => known.startsWith(`${kind}.`))
      .flatMap((known) => [
        { kind: known, name, namespace },
        { kind: known, name },
      ])
      .filter((ref) => facts.surveyed(ref))
  })
}
