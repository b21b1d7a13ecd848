import { symptom } from '../causes/pod.ts'
import type { Facts } from '../facts.ts'
import { consequence, controllerOf, type Finding, found, nameOf, refOf, refTo } from '../finding.ts'
import { healthOf, isUnwell } from '../health/index.ts'
import { API_SERVICES, AUTOSCALERS, BUDGETS, WORKLOADS } from '../kinds.ts'
import { groupBy } from '../collections.ts'
import { keyOf } from '../finding.ts'
import { selectorText } from '../labels.ts'
import { workloadsWith } from './services.ts'

export function autoscalerFindings(facts: Facts): Finding[] {
  const autoscalers = facts.all(AUTOSCALERS)
  const targetOf = ({ spec, metadata }: (typeof autoscalers)[number]): ReturnType<typeof refTo> =>
    refTo(spec?.scaleTargetRef ?? {}, metadata.namespace)
  const byTarget = groupBy(autoscalers, (autoscaler) => keyOf(targetOf(autoscaler)))

  return autoscalers.flatMap((autoscaler) => {
    const target = targetOf(autoscaler)
    const cannotScale = { label: 'Cannot scale', level: 'warning' } as const
    const { label, level, reason = '' } = healthOf(autoscaler, facts.now)
    const kind = WORKLOADS.find((it) => it.kind === target.kind)
    if (kind && !facts.surveyed(target) && facts.find(kind, target.name, target.namespace) === null)
      return found(autoscaler, cannotScale, {
        text: `its target ${nameOf(target)} doesn't exist`,
        evidence: [reason],
      })

    const [first, ...rivals] = byTarget.get(keyOf(target)) ?? []
    if (first && rivals.length > 0) {
      const names = rivals.map(({ metadata }) => metadata.name).join(', ')
      const text = `${nameOf(target)} has another autoscaler, ${names}, and they block each other`
      return first === autoscaler
        ? found(autoscaler, cannotScale, { text })
        : consequence(autoscaler, [refOf(first)])
    }
    if (!isUnwell({ label, level })) return []
    if (label === 'At maximum')
      return found(
        autoscaler,
        { label, level },
        {
          text: `${nameOf(target)} needs more than its maxReplicas of ${autoscaler.spec?.maxReplicas}`,
          evidence: [reason],
        },
      )

    const metrics = (autoscaler.spec?.metrics ?? []).map(
      ({ resource, containerResource, pods, object, external }) =>
        (resource ?? containerResource)?.name ?? (pods ?? object ?? external)?.metric.name,
    )
    const api = /[\w.]*metrics\.k8s\.io/.exec(reason)?.[0].replace(/^(?:pods|nodes)\./, '')
    const apis = facts
      .all(API_SERVICES)
      .filter(({ metadata }) => metadata.name.replace(/^[^.]*\./, '') === api)
    // Pods that don't run have no metrics. With no metrics API at all, every autoscaler has one fault.
    const culprits = api
      ? [...apis.map(refOf), { kind: API_SERVICES.kind, name: api }]
      : /no metrics returned|did not receive metrics/.test(reason)
        ? [target]
        : []
    const text = /metric|utilization/.test(reason)
      ? `it can't get its metric ${metrics.join(', ')} for ${nameOf(target)}`
      : `it can't scale ${nameOf(target)}`
    return found(
      autoscaler,
      { label, level },
      {
        text,
        evidence: [reason.replace('the HPA was unable to compute the replica count: ', '')],
        culprits,
      },
    )
  })
}

export function budgetFindings(facts: Facts): Finding[] {
  return facts.all(BUDGETS).flatMap((budget) => {
    const { spec, status, metadata } = budget
    const health = healthOf(budget, facts.now)
    if (health.label === 'SyncFailed') return found(budget, health, symptom(budget, facts))
    if (!status || status.expectedPods === 0 || status.disruptionsAllowed > 0) return []
    if (
      status.desiredHealthy < status.expectedPods ||
      status.currentHealthy < status.expectedPods
    ) {
      const workloads = workloadsWith(spec?.selector?.matchLabels ?? {}, metadata.namespace, facts)
      return consequence(
        budget,
        workloads.map(({ object }) => refOf(object)),
      )
    }
    // An operator that forbids evictions moves its pods itself.
    if (controllerOf(budget)) return []
    const rule =
      spec?.minAvailable === undefined
        ? `maxUnavailable ${spec?.maxUnavailable}`
        : `minAvailable ${spec.minAvailable}`
    const text = `${rule} allows no eviction even with all ${status.expectedPods} pods (${selectorText(spec?.selector)}) healthy, so their nodes can't be drained`
    return found(budget, { label: 'Blocks evictions', level: 'warning' }, { text })
  })
}
