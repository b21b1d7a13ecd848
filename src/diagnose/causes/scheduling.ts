import type { PodSpec } from 'kubernetes-types/core/v1.d.ts'
import { some } from '../../text/words.ts'
import { distinct } from '../collections.ts'
import type { Facts } from '../facts.ts'
import { type Cause, type Ref, refOf } from '../finding.ts'
import { conditionWith } from '../health/conditions.ts'
import { healthOf, isUnwell } from '../health/index.ts'
import { CLAIMS, NODES, type Pod } from '../kinds.ts'
import { pairsOf, selectorText } from '../labels.ts'
import { containersOf } from '../pod-specs.ts'

const NODE_STATE =
  /were unschedulable|node\.kubernetes\.io\/(?:not-ready|unreachable|unschedulable|\w+-pressure)/

export function unscheduled(pod: Pod, facts: Facts): Cause | undefined {
  const { spec } = pod
  if (!spec || spec.nodeName || pod.status?.phase !== 'Pending') return undefined
  if (spec.schedulingGates?.length)
    return {
      text: `held back by scheduling gate ${some(spec.schedulingGates.map(({ name }) => name))}`,
    }
  const condition = conditionWith(pod, 'PodScheduled', 'False')
  if (!condition) return { text: `scheduler ${spec.schedulerName} hasn't taken it up` }

  const message = (condition.message ?? '').replace(
    /\.? *(?:no new claims to deallocate, )?preemption: .*/s,
    '',
  )
  const claim = claimCause(pod, message)
  if (claim) return { ...claim, evidence: [message] }
  const needs = needsOf(spec, message, facts)
  const isDown = needs.length === 0 && NODE_STATE.test(message)
  return {
    text: `no node can take its pod${needs.length > 0 ? `, which ${needs.join(' and ')}` : ''}`,
    evidence: [message],
    culprits: isDown
      ? facts
          .all(NODES)
          .filter((node) => isUnwell(healthOf(node, facts.now)))
          .map(refOf)
      : [],
  }
}

export function claimsOf({ metadata, spec }: Pod): Ref[] {
  return (spec?.volumes ?? []).flatMap(({ persistentVolumeClaim, ephemeral, name: volume }) => {
    const name = ephemeral ? `${metadata.name}-${volume}` : persistentVolumeClaim?.claimName
    return name ? [{ kind: CLAIMS.kind, name, namespace: metadata.namespace }] : []
  })
}

function claimCause(pod: Pod, message: string): Cause | undefined {
  const absent = /persistentvolumeclaim "([^"]+)" not found/.exec(message)?.[1]
  const claims = claimsOf(pod).filter(({ name }) => !absent || name === absent)
  if (absent)
    return {
      text: `its pod needs PersistentVolumeClaim ${absent}, which doesn't exist`,
      culprits: claims,
    }
  if (!/persistentvolumeclaim|persistent volumes to bind|VolumeBinding/i.test(message))
    return undefined
  return {
    text: `its pod waits for PersistentVolumeClaim ${some(claims.map(({ name }) => name))}`,
    culprits: claims,
  }
}

/** What the pod asks for, of each thing that the scheduler complains about. */
function needsOf(spec: PodSpec, message: string, facts: Facts): string[] {
  const containers = containersOf(spec)
  const requests = distinct(message.match(/(?<=Insufficient )[\w./-]*\w/g) ?? []).map(
    (resource) => {
      const amounts = containers.flatMap(({ resources }) => resources?.requests?.[resource] ?? [])
      return `${resource} ${amounts.join(' + ')}`
    },
  )
  const ports = containers.flatMap((it) => it.ports ?? []).flatMap(({ hostPort }) => hostPort ?? [])
  const spread = spec.topologySpreadConstraints?.map(({ topologyKey }) => topologyKey) ?? []
  const taints = distinct(
    message.match(/(?<=untolerated taint )\{(?!node\.kubernetes\.io).*?\}/g) ?? [],
  )
  return [
    requests.length > 0 && `requests ${requests.join(', ')}`,
    message.includes('node affinity/selector') && selection(spec, facts),
    taints.length > 0 && `doesn't tolerate ${some(taints, 2)}`,
    message.includes('free ports') && `needs host port ${some(ports.map(String))}`,
    message.includes('anti-affinity') && 'must keep apart from other pods (anti-affinity)',
    message.includes('pod affinity rules') && 'must be next to other pods (affinity)',
    message.includes('topology spread') && `must spread over ${some(spread)}`,
    message.includes('volume node affinity') && 'has a volume that is tied to other nodes',
  ].filter((need) => typeof need === 'string')
}

function selection({ nodeSelector = {}, affinity }: PodSpec, facts: Facts): string | undefined {
  const terms =
    affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms ?? []
  const either = terms
    .map(({ matchExpressions }) => selectorText({ matchExpressions }))
    .filter(Boolean)
  const wanted = [...pairsOf(nodeSelector), either.join(' or ')].filter(Boolean)
  if (wanted.length === 0) return undefined

  const keys = [
    ...Object.keys(nodeSelector),
    ...terms.flatMap((term) => term.matchExpressions ?? []).map(({ key }) => key),
  ]
  const nodes = facts.list(NODES, { form: 'metadata' }) ?? []
  const offered = distinct(
    nodes.flatMap(({ metadata: { labels = {} } }) =>
      keys.filter((key) => key in labels).map((key) => `${key}=${labels[key]}`),
    ),
  )
  return `selects nodes with ${wanted.join(',')}${offered.length > 0 ? ` (nodes have ${some(offered, 3)})` : ''}`
}
