import type { PodTemplateSpec } from 'kubernetes-types/core/v1.d.ts'
import type { KubeObject } from '../../kubectl/object.ts'
import { some } from '../../text/words.ts'
import { symptom } from '../causes/pod.ts'
import { best, distinct, groupBy } from '../collections.ts'
import type { Facts } from '../facts.ts'
import {
  type Cause,
  consequence,
  controllerOf,
  type Finding,
  found,
  nameOf,
  type Ref,
  refOf,
} from '../finding.ts'
import { type Health, healthOf, isUnwell, readyCount } from '../health/index.ts'
import {
  CRON_JOBS,
  JOBS,
  type Pod,
  PODS,
  type Service,
  SERVICES,
  type Workload,
  WORKLOADS,
} from '../kinds.ts'
import { hasLabels, type Labels, likeness, pairsOf } from '../labels.ts'

/** Something that makes pods, or a pod itself. */
interface Source {
  object: KubeObject
  template: PodTemplateSpec
}

const LIVE = 'status.phase!=Succeeded,status.phase!=Failed'
const NO_ENDPOINTS: Health = { label: 'No endpoints', level: 'critical' }
/** With more strays than this, one list of the namespace is cheaper than a search for each. */
const MOST_SEARCHES = 5

export function serviceFindings(facts: Facts): Finding[] {
  return facts.all(SERVICES).flatMap((service) => serviceFinding(service, facts) ?? [])
}

export function serviceFinding(service: Service, facts: Facts): Finding | undefined {
  if (service.metadata.deletionTimestamp) return undefined
  return (selectorOf(service) && backendFinding(service, facts)) ?? balancerFinding(service, facts)
}

function selectorOf({ spec }: Service): Labels | undefined {
  return spec?.type === 'ExternalName' || pairsOf(spec?.selector).length === 0
    ? undefined
    : spec?.selector
}

function backendFinding(service: Service, facts: Facts): Finding | undefined {
  const workloads = sourcesOf(service, facts)
  const sources = workloads.length > 0 ? workloads : podsOf(service, facts)?.map(asSource)
  if (!sources) return undefined
  if (sources.length === 0) {
    // Operators keep Services for roles that no pod has at the moment.
    if (controllerOf(service)) return undefined
    return {
      ref: refOf(service),
      object: service,
      health: NO_ENDPOINTS,
      explain: (known) => selectsNothing(service, known),
    }
  }
  if (!sources.some(({ object }) => serves(object, facts.now)))
    return consequence(service, sources.map(ownerOf))

  // Injected sidecars bring ports that no template shows, so the pods have the last word.
  const pods = portCause(service, sources) && podsOf(service, facts)
  const cause = pods?.length ? portCause(service, pods.map(asSource)) : undefined
  return (
    cause &&
    found(service, { label: 'Wrong port', level: cause.stillHolds ? 'critical' : 'warning' }, cause)
  )
}

function balancerFinding(service: Service, facts: Facts): Finding | undefined {
  const health = healthOf(service, facts.now)
  const fails =
    isUnwell(health) || (health.level === 'progressing' && facts.warnings(service).length > 0)
  return fails
    ? found(service, { label: health.label, level: 'warning' }, symptom(service, facts))
    : undefined
}

function serves(object: KubeObject, now: number): boolean {
  return object.kind === 'Pod'
    ? healthOf(object, now).level === 'healthy'
    : readyCount(object as Workload).ready > 0
}

function asSource(pod: Pod): Source {
  return { object: pod, template: pod }
}

function ownerOf({ object }: Source): Ref {
  return (object.kind === 'Pod' && controllerOf(object)) || refOf(object)
}

function allSources(facts: Facts): Source[] {
  return [
    ...WORKLOADS.flatMap((kind) => facts.all(kind)).map((object) => ({
      object,
      template: object.spec?.template ?? {},
    })),
    ...facts.all(JOBS).map((object) => ({ object, template: object.spec?.template ?? {} })),
    ...facts
      .all(CRON_JOBS)
      .map((object) => ({ object, template: object.spec?.jobTemplate.spec?.template ?? {} })),
  ]
}

function sourcesByLabel(facts: Facts): Map<string, Source[]> {
  return groupBy(facts.derive(allSources), ({ object, template }) =>
    pairsOf(template.metadata?.labels).map((pair) => `${object.metadata.namespace}/${pair}`),
  )
}

/** The workloads whose pods have these labels. */
export function workloadsWith(
  labels: Labels,
  namespace: string | undefined,
  facts: Facts,
): Source[] {
  const candidates = pairsOf(labels).map(
    (pair) => facts.derive(sourcesByLabel).get(`${namespace}/${pair}`) ?? [],
  )
  const fewest = best(candidates, ({ length }) => -length) ?? []
  return fewest.filter(({ template }) => hasLabels(template.metadata?.labels, labels))
}

function sourcesOf(service: Service, facts: Facts): Source[] {
  return workloadsWith(selectorOf(service) ?? {}, service.metadata.namespace, facts)
}

function straysByNamespace(facts: Facts): Map<string, Service[]> {
  const strays = facts
    .all(SERVICES)
    .filter((it) => selectorOf(it) && sourcesOf(it, facts).length === 0)
  return groupBy(strays, ({ metadata }) => metadata.namespace)
}

function podsOf(service: Service, facts: Facts): Pod[] | undefined {
  const { namespace = '' } = service.metadata
  const selector = selectorOf(service) ?? {}
  const isOneOfMany = (facts.derive(straysByNamespace).get(namespace)?.length ?? 0) > MOST_SEARCHES
  const labelSelector = isOneOfMany ? undefined : pairsOf(selector).join(',')
  const pods = facts.list(PODS, { namespace, labelSelector, fieldSelector: LIVE, isNeeded: true })
  return pods?.filter(({ metadata }) => hasLabels(metadata.labels, selector))
}

function selectsNothing(service: Service, facts: Facts): Cause {
  const { namespace } = service.metadata
  const selector = Object.entries(selectorOf(service) ?? {})
  const score = ({ template: { metadata } }: Source): number =>
    selector.reduce(
      (sum, [key, value]) =>
        sum +
        Math.max(
          0,
          ...Object.entries(metadata?.labels ?? {}).map(
            ([k, v]) => likeness(k, key) * 0.3 + likeness(v, value),
          ),
        ),
      0,
    )
  const workloads = facts
    .derive(allSources)
    .filter(({ object }) => object.metadata.namespace === namespace)
  const isClose = workloads.some((source) => score(source) > 0.6 * selector.length)
  const pods = isClose
    ? []
    : (facts.list(PODS, { namespace, fieldSelector: LIVE, form: 'metadata' }) ?? [])
  const nearest = best([...workloads, ...pods.map(asSource)], score)

  const text = `its selector ${pairsOf(selectorOf(service)).join(',')} matches no pod`
  const labels = pairsOf(nearest?.template.metadata?.labels)
  if (!nearest || labels.length === 0) return { text, stillHolds: true }
  const relevance = (pair: string): number =>
    Math.max(...selector.map((it) => likeness(pair, it.join('='))))
  const shown = labels.sort((a, b) => relevance(b) - relevance(a)).slice(0, selector.length + 2)
  return {
    text: `${text}; the nearest labels are ${shown.join(',')}, on ${nameOf(refOf(nearest.object))}`,
    stillHolds: true,
  }
}

/** A named port has to exist. A number needn't be declared, so only a total mismatch counts. */
function portCause({ spec }: Service, sources: Source[]): Cause | undefined {
  const containers = sources.flatMap(({ template }) => [
    ...(template.spec?.containers ?? []),
    ...(template.spec?.initContainers ?? []),
  ])
  const ports = containers.flatMap((container) => container.ports ?? [])
  const targets = (spec?.ports ?? []).map(({ targetPort, port }) => targetPort ?? port)
  const unknown = targets.filter(
    (target) => !ports.some((it) => it.name === target || it.containerPort === target),
  )
  const declared = some(
    distinct(
      ports.map(({ name, containerPort }) =>
        name ? `${name} (${containerPort})` : `${containerPort}`,
      ),
    ),
  )

  const name = unknown.find((target) => typeof target === 'string')
  if (name)
    return {
      text: `its targetPort ${name} is the name of no port of its pods, which declare ${declared || 'none'}`,
      stillHolds: true,
    }
  const allDeclare = sources.every(({ template }) =>
    template.spec?.containers.every((it) => it.ports?.length),
  )
  if (
    !allDeclare ||
    spec?.clusterIP === 'None' ||
    unknown.length === 0 ||
    unknown.length < targets.length
  )
    return undefined
  return { text: `its targetPort is ${unknown.join(', ')}, but its pods declare only ${declared}` }
}
