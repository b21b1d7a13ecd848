import { some } from '../../text/words.ts'
import { groupBy } from '../collections.ts'
import type { Facts } from '../facts.ts'
import { type Cause, refOf } from '../finding.ts'
import { NETWORK_POLICIES, type Pod, type Service, SERVICES, SLICES } from '../kinds.ts'
import { hasLabels, type Labels, selects } from '../labels.ts'
import { workloadsWith } from '../sources.ts'
import { serviceAt } from './service.ts'

const CLUSTER_DNS = { name: 'kube-dns', namespace: 'kube-system' }
const CANNOT_CONNECT =
  /refused|reach|connect|timed? ?out|no route|no such host|resol(?:ve|ution)|lookup|ENOTFOUND|EAI_AGAIN|unavailable|waiting for/i
/** Packets that a policy drops get no answer at all. */
const NO_ANSWER = /timed? ?out|deadline exceeded|EAI_AGAIN|Temporary failure in name resolution/i
/** The resolver gave no answer, as opposed to "no such name". */
const NO_RESOLVER =
  /lookup \S+ on \S+:53: (?!no such host)|EAI_AGAIN|Temporary failure in name resolution/
/** An address that was dialled, other than the pod's own. A file and its line look much the same. */
const OUTSIDE =
  /(?:dial tcp|E(?:CONNREFUSED|TIMEDOUT|HOSTUNREACH)|[Cc]onnect(?:ion)? to) (?!127\.|0\.)((?:[\w-]+\.)+\w+:\d+)/
const HOST = /[a-z\d][a-z\d.-]*/g

/** How many endpoints of a Service take traffic. */
export function readyEndpoints(
  { metadata }: Service,
  facts: Facts,
  isNeeded = false,
): number | undefined {
  const labelSelector = `kubernetes.io/service-name=${metadata.name}`
  const endpoints = facts
    .list(SLICES, { namespace: metadata.namespace, labelSelector, isNeeded })
    ?.flatMap((slice) => slice.endpoints ?? [])
    .filter(({ conditions }) => conditions?.ready !== false)
  // With two address families, each pod is in two slices.
  return endpoints && new Set(endpoints.map((it) => it.targetRef?.uid ?? it.addresses[0])).size
}

/** Follows a failed connection in the evidence: to a Service with no endpoints, a policy in the way, or another host. */
export function withDependency(cause: Cause, pod: Pod, facts: Facts): Cause {
  if (!cause.isFromLog) return cause
  const lines = (cause.evidence ?? []).flatMap((line) =>
    line && CANNOT_CONNECT.test(line) ? line.slice(0, 1000) : [],
  )
  const called = lines.flatMap((line) => servicesIn(line, pod, facts))
  const resolver = lines.some((line) => NO_RESOLVER.test(line)) && serviceAt(CLUSTER_DNS, facts)
  const down = [...(resolver ? [resolver] : []), ...called].find(
    (service) => readyEndpoints(service, facts) === 0,
  )
  if (down) {
    const text = `${cause.text}; Service ${down.metadata.name}, which it calls, has no ready endpoints`
    return { ...cause, text, culprits: [refOf(down)] }
  }
  const host = called.length === 0 && OUTSIDE.exec(lines.join('\n'))?.[1]
  const traced = host ? { ...cause, culprits: [{ kind: 'Host', name: host }] } : cause
  if (!lines.some((line) => NO_ANSWER.test(line))) return traced

  const limits = [
    policiesOn('Egress', pod.metadata.labels, pod.metadata.namespace, facts).map(
      (name) => `NetworkPolicy ${name} limits what it may reach`,
    ),
    ...called.map(({ metadata, spec }) => {
      const [source] = workloadsWith(spec?.selector ?? {}, metadata.namespace, facts)
      const labels = source?.template.metadata?.labels ?? spec?.selector
      return policiesOn('Ingress', labels, metadata.namespace, facts).map(
        (name) => `NetworkPolicy ${name} limits who may reach ${metadata.name}`,
      )
    }),
  ].flat()
  return limits.length > 0 ? { ...cause, text: `${cause.text}; ${some(limits, 2)}` } : traced
}

/** The Services of other pods that a line names as a host, or by their address. */
function servicesIn(line: string, pod: Pod, facts: Facts): Service[] {
  return [...line.matchAll(HOST)].flatMap(({ 0: host, index }) => {
    const [name = '', namespace = pod.metadata.namespace] = host.split('.').filter(Boolean)
    const service =
      facts.derive(byAddress).get(host)?.[0] ??
      (facts.surveyed({ kind: SERVICES.kind, name, namespace }) as Service | undefined)
    const selector = service?.spec?.selector
    if (!service || !selector || hasLabels(pod.metadata.labels, selector)) return []
    // A bare word may be only a word. A host has a port, a domain, a scheme or quotes.
    const isHost =
      /\.\w/.test(host) ||
      /^(?::\d|["'])/.test(line.slice(index + host.length)) ||
      line.slice(0, index).endsWith('//')
    return isHost ? service : []
  })
}

function byAddress(facts: Facts): Map<string, Service[]> {
  return groupBy(facts.all(SERVICES), ({ spec }) => spec?.clusterIP)
}

function policiesOn(
  direction: 'Ingress' | 'Egress',
  labels: Labels | undefined,
  namespace: string | undefined,
  facts: Facts,
): string[] {
  return (facts.list(NETWORK_POLICIES, { namespace }) ?? [])
    .filter(
      ({ spec }) => spec?.policyTypes?.includes(direction) && selects(spec.podSelector, labels),
    )
    .map(({ metadata }) => metadata.name)
}
