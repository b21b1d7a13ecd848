import type { Cluster } from '../kubectl/clusters.ts'
import { count, some } from '../text/words.ts'
import { groupBy } from './collections.ts'
import { Facts } from './facts.ts'
import { type Fault, faultsOf } from './faults.ts'
import { conclude } from './fetch/follow-up.ts'
import { FORBIDDEN, Reader } from './fetch/reader.ts'
import { firstContact, surveyOf } from './fetch/survey.ts'
import { findingsOf } from './findings/index.ts'
import { NAMESPACES, PODS } from './kinds.ts'
import { type Hide, type Problem, problemOf, quote } from './problem.ts'
import { type Rollout, rolloutsOf } from './rollouts.ts'
import { SECOND } from './time.ts'
import { type Warning, warningsOf } from './warnings.ts'

export interface Diagnosis {
  /** The verdict in a sentence, when there are no problems. */
  summary: string | undefined
  problems: Problem[]
  warningsInTheLastHour: Warning[]
  recentRollouts: Rollout[]
  couldNotCheck: string[]
  /** What was found but isn't listed, and how to see it. */
  notShown: string | undefined
}

export interface Inquiry {
  namespace: string | undefined
  hide: Hide
  signal?: AbortSignal
}

const MOST_PROBLEMS = 40
const TIME_TO_SURVEY = 25 * SECOND
const TIME_TO_FOLLOW_UP = 10 * SECOND

export async function findProblems(
  cluster: Cluster,
  { namespace, hide, signal }: Inquiry,
): Promise<Diagnosis> {
  const home = await firstContact(cluster, namespace, signal)
  const reader = new Reader(cluster, TIME_TO_SURVEY, signal)
  const survey = await surveyOf(reader, namespace)
  if (namespace && home) survey.set(NAMESPACES.kind, [home])

  const facts = new Facts(survey, namespace, Date.now())
  const found = await conclude(
    reader.stage(TIME_TO_FOLLOW_UP),
    facts,
    () => diagnose(facts, hide),
    hide,
  )
  const { faults, problems, rollouts } = found
  const { warnings, more } = warningsOf(faults, facts, hide)
  const couldNotCheck = [
    ...groupBy(
      [...reader.gaps].sort(([a], [b]) => Number(a.includes('.')) - Number(b.includes('.'))),
      ([, why]) => why,
    ),
  ]
    .slice(0, 8)
    .map(
      ([why, gaps]) =>
        `${some(
          gaps.map(([kind]) => kind),
          25,
        )}: ${quote(why, 200, hide)}`,
    )

  const place = namespace ? `${namespace} in ${cluster.name}` : cluster.name
  const isConfined = !namespace && reader.gaps.get(PODS.kind) === FORBIDDEN
  const left = [
    faults.length > problems.length && describeRest(faults.slice(problems.length), namespace),
    more > 0 && `${count(more, 'more warning')}.`,
    rollouts.more > 0 && `Up to ${count(rollouts.more, 'more rollout')}.`,
  ].filter(Boolean)
  return {
    summary:
      problems.length > 0
        ? undefined
        : verdict(place, warnings.length > 0, couldNotCheck.length > 0, isConfined),
    problems,
    warningsInTheLastHour: warnings,
    recentRollouts: rollouts.rollouts,
    couldNotCheck,
    notShown: left.join(' ') || undefined,
  }
}

function diagnose(
  facts: Facts,
  hide: Hide,
): { faults: Fault[]; problems: Problem[]; rollouts: ReturnType<typeof rolloutsOf> } {
  const faults = faultsOf(findingsOf(facts), facts)
  const problems = faults.slice(0, MOST_PROBLEMS).map((fault) => problemOf(fault, facts, hide))
  return { faults, problems, rollouts: rolloutsOf(facts) }
}

function verdict(
  place: string,
  hasWarnings: boolean,
  hasGaps: boolean,
  isConfined: boolean,
): string {
  if (isConfined)
    return `This account may not read all of ${place}. Ask again with a namespace that it may read.`
  if (hasGaps) return `No problems were found in ${place}, but not everything could be checked.`
  if (hasWarnings)
    return `No unhealthy objects in ${place}, but there were warnings in the last hour.`
  return `Nothing is wrong in ${place}: no unhealthy objects, and no warnings in the last hour.`
}

function describeRest(rest: Fault[], namespace: string | undefined): string {
  const tally = [
    ...groupBy(rest, ({ root: { ref } }) =>
      namespace ? ref.kind : (ref.namespace ?? 'no namespace'),
    ),
  ]
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([name, faults]) => `${name} (${faults.length})`)
  const critical = rest.filter(({ isCritical }) => isCritical).length
  const how = namespace
    ? `of kind ${some(tally)}: list a kind to see them`
    : `in ${some(tally)}: ask for one namespace`
  return `${count(rest.length, 'more problem')}, ${critical} critical, ${how}.`
}
