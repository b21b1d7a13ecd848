import { withDependency } from '../causes/dependency.ts'
import { podCause, symptom } from '../causes/pod.ts'
import { refusalCause } from '../causes/refusal.ts'
import { examplePod, workloadCause } from '../causes/workload.ts'
import { groupBy } from '../collections.ts'
import type { Facts } from '../facts.ts'
import { controllerOf, type Finding, keyOf, type Ref, refOf } from '../finding.ts'
import { conditionWith } from '../health/conditions.ts'
import { type Health, healthOf, isUnwell, readyCount } from '../health/index.ts'
import { DEPLOYMENTS, JOBS, type Pod, PODS, type Workload, WORKLOADS } from '../kinds.ts'
import { lastProgress } from '../revisions.ts'
import { A_MOMENT, createdAt, HOUR } from '../time.ts'
import { troubleOf } from './pods.ts'

/** The workload or other controller that a pod belongs to, or the pod itself. */
function ownerOf(pod: Pod, facts: Facts): Ref {
  const owner = controllerOf(pod) ?? refOf(pod)
  const hash = pod.metadata.labels?.['pod-template-hash']
  if (owner.kind !== 'ReplicaSet' || !hash) return owner
  const deployment = {
    ...owner,
    kind: DEPLOYMENTS.kind,
    name: owner.name.slice(0, -hash.length - 1),
  }
  return facts.surveyed(deployment) ? deployment : owner
}

function podsByOwner(facts: Facts): Map<string, Pod[]> {
  return groupBy(facts.all(PODS), (pod) => keyOf(ownerOf(pod, facts)))
}

/** The pods of an owner that aren't simply well. */
export function suspectsOf(owner: Ref, facts: Facts): Pod[] {
  return facts.derive(podsByOwner).get(keyOf(owner)) ?? []
}

export function podRefs(pods: readonly Pod[], now: number): Ref[] {
  const example = examplePod(pods, now)
  return example ? [example, ...pods.filter((pod) => pod !== example)].map(refOf) : []
}

export function workloadFindings(facts: Facts): Finding[] {
  return WORKLOADS.flatMap((kind) => facts.all(kind)).flatMap(
    (workload) => workloadFinding(workload, suspectsOf(refOf(workload), facts), facts) ?? [],
  )
}

export function workloadFinding(
  workload: Workload,
  suspects: Pod[],
  facts: Facts,
): Finding | undefined {
  const health = healthOf(workload, facts.now)
  const isWell = health.level === 'healthy' || health.level === 'neutral'
  if (workload.metadata.deletionTimestamp || (isWell && suspects.length === 0)) return undefined

  const live = suspects.filter((pod) => pod.status?.phase !== 'Failed')
  const troubled = live.filter((pod) => troubleOf(pod, facts))
  const pods =
    troubled.length > 0 ? troubled : tellingFailures(suspects, isUnwell(health), facts.now)
  const isRefused = !isWell && lacksPods(workload) && refusalCause(workload, facts) !== undefined
  if (pods.length === 0 && !isRefused && !isStalled(workload, health, live, facts)) return undefined

  return {
    ref: refOf(workload),
    object: workload,
    health: shownHealth(workload, health),
    parts: podRefs(pods, facts.now),
    explain(known) {
      const ofPods = pods.length > 0 ? workloadCause(workload, pods, known) : undefined
      const refusal = isRefused ? refusalCause(workload, known) : undefined
      if (!refusal || !ofPods || troubled.length === 0)
        return refusal ?? ofPods ?? symptom(workload, known)
      return {
        ...ofPods,
        text: `${ofPods.text}; and ${refusal.text}`,
        evidence: [ofPods.evidence?.[0], refusal.evidence?.[0]],
        signatures: [],
      }
    },
  }
}

/** Failed pods stay behind when they are replaced. They tell something only if the next will go the same way. */
function tellingFailures(suspects: Pod[], isOwnerUnwell: boolean, now: number): Pod[] {
  const failed = suspects.filter(
    (pod) => pod.status?.phase === 'Failed' && now - createdAt(pod) < HOUR,
  )
  const overLimit = failed.filter(({ status }) => /exceed.* limit/.test(status?.message ?? ''))
  if (overLimit.length >= 3) return overLimit
  return isOwnerUnwell && suspects.every((pod) => pod.status?.phase === 'Failed') ? failed : []
}

/** The workloads with more unready pods than are known. A Table hides those whose node is down. */
export function withUnseenPods(facts: Facts): Workload[] {
  return WORKLOADS.flatMap((kind) => facts.all(kind)).filter((workload) => {
    const unready = podCount(workload) - readyCount(workload).ready
    return (
      unready > 0 &&
      !suspectsOf(refOf(workload), facts).some((pod) => pod.status?.phase !== 'Failed')
    )
  })
}

function podCount({ status }: Workload): number {
  const counts = (status ?? {}) as Record<string, number | undefined>
  return counts['currentNumberScheduled'] ?? counts['replicas'] ?? 0
}

export function lacksPods(workload: Workload): boolean {
  if (workload.kind === 'Deployment' || workload.kind === 'ReplicaSet')
    return conditionWith(workload, 'ReplicaFailure', 'True') !== undefined
  return podCount(workload) < readyCount(workload).desired
}

/** Short of ready pods, with none on their way. */
function isStalled(workload: Workload, health: Health, live: Pod[], facts: Facts): boolean {
  if (!isUnwell(health) || (workload.spec as { paused?: boolean } | undefined)?.paused) return false
  if (conditionWith(workload, 'Progressing', 'False'))
    return live.length === 0 || live.some((pod) => facts.now - createdAt(pod) > A_MOMENT)
  return live.length === 0 && facts.now - (lastProgress(workload) ?? createdAt(workload)) > A_MOMENT
}

/** The obstacle is left to the cause. A workload that counts as well or updating has failing pods. */
function shownHealth(workload: Workload, health: Health): Health {
  const { ready, desired } = readyCount(workload)
  const reason = `${ready} of ${desired} ready`
  if (health.level === 'critical') return { ...health, reason }
  const isStuck = health.level === 'progressing' || conditionWith(workload, 'Progressing', 'False')
  return {
    label: 'Degraded',
    level: 'warning',
    reason: isStuck ? `${reason}, rollout stuck` : reason,
  }
}

/** Pods on their own, and those whose controller is of another kind or couldn't be listed. */
export function otherPodFindings(facts: Facts): Finding[] {
  const judged = new Set([...WORKLOADS, JOBS].map(({ kind }) => kind))
  return [...facts.derive(podsByOwner).values()].flatMap((suspects) => {
    const ref = ownerOf(suspects[0] as Pod, facts)
    if (judged.has(ref.kind) && facts.surveyed(ref)) return []
    // Whether a controller has got over a failed pod is for the controller to say.
    const counts = (pod: Pod): boolean =>
      ref.kind === 'Pod' || pod.status?.phase !== 'Failed' || !!facts.surveyed(ref)
    const pods = suspects.filter((pod) => counts(pod) && troubleOf(pod, facts))
    const pod = examplePod(pods, facts.now)
    const health = pod && troubleOf(pod, facts)
    if (!pod || !health) return []
    return {
      ref,
      object: facts.surveyed(ref),
      health,
      parts: ref.kind === 'Pod' ? [] : podRefs(pods, facts.now),
      explain: (known: Facts) => withDependency(podCause(pod, known), pod, known),
    }
  })
}
