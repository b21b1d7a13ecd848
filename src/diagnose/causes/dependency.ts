import type { Facts } from '../facts.ts'
import { type Cause, refOf } from '../finding.ts'
import { type Pod, type Service, SERVICES, SLICES } from '../kinds.ts'
import { hasLabels } from '../labels.ts'

const CANNOT_CONNECT =
  /refused|reach|connect|timed? ?out|no route|no such host|resolve|ENOTFOUND|unavailable|waiting for/i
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

/** If the evidence is of a failed connection to a Service that has no endpoints, the fault is there. */
export function withDependency(cause: Cause, pod: Pod, facts: Facts): Cause {
  const lines = (cause.evidence ?? [])
    .filter((line) => line !== undefined)
    .filter((line) => CANNOT_CONNECT.test(line))
  for (const line of lines) {
    for (const { 0: host, index } of line.slice(0, 1000).matchAll(HOST)) {
      const [name = '', namespace = pod.metadata.namespace] = host.split('.')
      const service = facts.surveyed({ kind: SERVICES.kind, name, namespace }) as
        | Service
        | undefined
      const selector = service?.spec?.selector
      if (!service || !selector || hasLabels(pod.metadata.labels, selector)) continue
      // A bare word may be only a word. A host has a port, a domain, a scheme or quotes.
      const isHost =
        /\.\w/.test(host) ||
        /^(?::\d|["'])/.test(line.slice(index + host.length)) ||
        line.slice(0, index).endsWith('//')
      if (!isHost || readyEndpoints(service, facts) !== 0) continue
      return {
        ...cause,
        text: `${cause.text}; Service ${name}, which it calls, has no ready endpoints`,
        culprits: [refOf(service)],
      }
    }
  }
  return cause
}
