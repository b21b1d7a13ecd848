import { withDependency } from '../causes/dependency.ts'
import { podCause, symptom } from '../causes/pod.ts'
import { lastRefusal, refusalCause } from '../causes/refusal.ts'
import { examplePod } from '../causes/workload.ts'
import { best, groupBy } from '../collections.ts'
import { lastSeen } from '../events.ts'
import type { Facts } from '../facts.ts'
import { type Cause, controllerOf, type Finding, found, keyOf, refOf } from '../finding.ts'
import { conditionWith } from '../health/conditions.ts'
import { type Health, healthOf, isUnwell } from '../health/index.ts'
import { CRON_JOBS, type Job, JOBS, type Pod } from '../kinds.ts'
import { createdAt, timeOf } from '../time.ts'
import { troubleOf } from './pods.ts'
import { podRefs, suspectsOf } from './workloads.ts'

export function jobFindings(facts: Facts): Finding[] {
  const findingOf = (job: Job): Finding[] => {
    const finding = jobFinding(job, suspectsOf(refOf(job), facts), facts)
    return finding ? [finding] : []
  }
  const runs = groupBy(facts.all(JOBS), (job) => {
    const owner = controllerOf(job)
    return owner?.kind === CRON_JOBS.kind && facts.surveyed(owner) ? keyOf(owner) : ''
  })

  const scheduled = facts.all(CRON_JOBS).flatMap((cronJob) => {
    if (cronJob.spec?.suspend) return []
    const jobs = runs.get(keyOf(refOf(cronJob))) ?? []
    const lastSuccess = best(
      jobs.filter((job) => conditionWith(job, 'Complete', 'True')),
      startOrder,
    )
    const isCurrent = (job: Job): boolean =>
      !!job.status?.active ||
      (lastSuccess
        ? startOrder(job) > startOrder(lastSuccess)
        : createdAt(job) >= timeOf(cronJob.status?.lastSuccessfulTime))
    const failures = jobs
      .filter(isCurrent)
      .sort((a, b) => startOrder(b) - startOrder(a))
      .flatMap(findingOf)
    const [latest] = failures
    if (latest) {
      const health = { ...latest.health, label: `Last run ${latest.health.label.toLowerCase()}` }
      const parts = [...failures.map(({ ref }) => ref), ...(latest.parts ?? [])]
      return [{ ...latest, ref: refOf(cronJob), object: cronJob, health, parts }]
    }

    const warning = facts
      .warnings(cronJob)
      .find(({ reason = '' }) => /^(?:FailedCreate|Unknown|Unparseable|Invalid)/.test(reason))
    if (warning && lastSeen(warning) > timeOf(cronJob.status?.lastScheduleTime))
      return [
        found(
          cronJob,
          { label: 'Not running', level: 'warning' },
          { text: "it can't start its Job", evidence: [warning.message] },
        ),
      ]
    const health = healthOf(cronJob, facts.now)
    return jobs.length === 0 && isUnwell(health)
      ? [found(cronJob, health, symptom(cronJob, facts))]
      : []
  })
  return [...(runs.get('') ?? []).flatMap(findingOf), ...scheduled]
}

/** Creation times are in whole seconds. Within one, the run that ended last is the later. */
function startOrder(job: Job): number {
  const ended = Math.max(
    0,
    ...(job.status?.conditions ?? []).map((it) => timeOf(it.lastTransitionTime)),
  )
  return createdAt(job) + (ended / Number.MAX_SAFE_INTEGER) * 1000
}

export function jobFinding(job: Job, suspects: Pod[], facts: Facts): Finding | undefined {
  const { label, level, reason } = healthOf(job, facts.now)
  if (job.metadata.deletionTimestamp || (level !== 'critical' && level !== 'progressing'))
    return undefined
  const pods = suspects.filter((pod) => troubleOf(pod, facts))
  const finding = (health: Health, explain: (facts: Facts) => Cause | undefined): Finding => ({
    ref: refOf(job),
    object: job,
    health,
    parts: podRefs(pods, facts.now),
    explain: (known) => explain(known) ?? symptom(job, known),
  })
  const ofPod = (known: Facts): Cause | undefined => {
    const pod = examplePod(pods, known.now)
    return pod && withDependency(podCause(pod, known), pod, known)
  }

  if (level === 'critical') {
    const deadline = job.spec?.activeDeadlineSeconds
    const isLate =
      conditionWith(job, 'FailureTarget', 'True')?.reason === 'DeadlineExceeded' ||
      conditionWith(job, 'Failed', 'True')?.reason === 'DeadlineExceeded'
    const late = { text: `it ran past its activeDeadlineSeconds of ${deadline}` }
    return finding({ label, level, reason }, (known) =>
      isLate ? { ...ofPod(known), ...late } : (ofPod(known) ?? refusalCause(job, known)),
    )
  }
  const { active = 0, failed = 0, succeeded = 0 } = job.status ?? {}
  if (pods.some((pod) => pod.status?.phase !== 'Failed'))
    return finding({ label: 'Stuck', level: 'warning' }, ofPod)
  if (active === 0 && lastRefusal(job, facts))
    return finding({ label: 'Stuck', level: 'warning' }, (known) => refusalCause(job, known))
  // One failed try is what retries are for.
  return failed >= 2 && succeeded === 0
    ? finding({ label: 'Retrying', level: 'warning', reason }, ofPod)
    : undefined
}
