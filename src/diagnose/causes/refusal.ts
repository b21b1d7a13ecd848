import type { KubeObject } from '../../kubectl/object.ts'
import { groupBy } from '../collections.ts'
import { EVENTS, type KubeEvent, lastSeen, newestFirst } from '../events.ts'
import { type Facts, subjectOf } from '../facts.ts'
import { type Cause, type Ref, refOf } from '../finding.ts'
import { conditionWith } from '../health/conditions.ts'
import { type Job, WEBHOOKS, type Workload } from '../kinds.ts'
import { createdAt, MINUTE } from '../time.ts'

/** Controllers back off for up to about 17 minutes between tries. */
const LONGEST_BACK_OFF = 20 * MINUTE

/** Who refuses, by the API server's words. The first group, if there is one, is its name. */
const REFUSERS: [pattern: RegExp, words: string, kind?: string][] = [
  [/(?:exceeded|failed) quota: ([\w.-]+)/, 'ResourceQuota $1 refuses its pods', 'ResourceQuota'],
  [/violates PodSecurity "([^"]+)"/, "the namespace's PodSecurity level $1 refuses its pods"],
  [/failed calling webhook "([^"]+)"/, "its pods can't be created while webhook $1 doesn't answer"],
  [/admission webhook "([^"]+)" denied/, 'admission webhook $1 refuses its pods'],
  [/ValidatingAdmissionPolicy '([^']+)'/, 'ValidatingAdmissionPolicy $1 refuses its pods'],
  [
    /serviceaccount "([^"]+)" not found/,
    "its pods need ServiceAccount $1, which doesn't exist",
    'ServiceAccount',
  ],
  [/no PriorityClass with name (\S+)/, "its pods need PriorityClass $1, which doesn't exist"],
  [/RuntimeClass "([^"]+)" not found/, "its pods need RuntimeClass $1, which doesn't exist"],
  [
    /(?:usage|ratio) per (?:Container|Pod|PersistentVolumeClaim) is/,
    'a LimitRange refuses its pods',
  ],
]

/** The latest refusal to create a pod, or a CronJob's Job. A Deployment's come from its ReplicaSets. */
export function lastRefusal(owner: KubeObject, facts: Facts): KubeEvent | undefined {
  const { namespace, name } = owner.metadata
  const events =
    owner.kind === 'Deployment'
      ? (facts.derive(byDeployment).get(`${namespace}/${name}`) ?? [])
      : facts.warnings(owner)
  const since = Math.max(createdAt(owner), facts.now - LONGEST_BACK_OFF)
  return events.find((event) => event.reason === 'FailedCreate' && lastSeen(event) >= since)
}

/** Why pods that should exist don't. */
export function refusalCause(owner: KubeObject, facts: Facts): Cause | undefined {
  const condition = conditionWith(owner as Workload | Job, 'ReplicaFailure', 'True')
  // The condition keeps the first refusal's words, though the reason may have changed since.
  const message = lastRefusal(owner, facts)?.message ?? condition?.message
  if (!message) return undefined
  const evidence = [
    message.replace(
      /^.*?(?:is forbidden: |Error creating: (?!pods ")|failed error: (?!pods "))/,
      '',
    ),
  ]

  for (const [pattern, words, kind] of REFUSERS) {
    const [matched, name = ''] = pattern.exec(message) ?? []
    if (!matched) continue
    const culprits = kind
      ? [{ kind, name, namespace: owner.metadata.namespace }]
      : webhooksCalled(name, facts)
    return { text: words.replace('$1', () => name), evidence, culprits }
  }
  return { text: "its pods can't be created", evidence }
}

function webhooksCalled(name: string, facts: Facts): Ref[] {
  return WEBHOOKS.flatMap((kind) => facts.all(kind))
    .filter(({ webhooks }) => webhooks?.some((webhook) => webhook.name === name))
    .map(refOf)
}

function byDeployment(facts: Facts): Map<string, KubeEvent[]> {
  const refusals = facts.all<KubeEvent>(EVENTS).filter(({ reason }) => reason === 'FailedCreate')
  return groupBy(refusals.sort(newestFirst), (event) => {
    const { kind, namespace, name } = subjectOf(event)
    return kind === 'ReplicaSet' ? `${namespace}/${name.replace(/-[^-]+$/, '')}` : undefined
  })
}
