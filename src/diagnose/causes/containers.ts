import type {
  Container,
  ContainerStateTerminated,
  ContainerStatus,
  Probe,
} from 'kubernetes-types/core/v1.d.ts'
import { count } from '../../text/words.ts'
import { type KubeEvent, lastSeen } from '../events.ts'
import type { Facts } from '../facts.ts'
import type { Cause } from '../finding.ts'
import type { Pod } from '../kinds.ts'
import { MINUTE, timeOf } from '../time.ts'
import { errorLines } from './error-lines.ts'
import { signatureOf, signaturesOfLog } from './signature.ts'

/** One container of a pod, with all that is known of it. */
export interface Subject {
  pod: Pod
  spec: Container
  status: ContainerStatus
  /** `container app`, `init container migrate` or `sidecar container proxy`. */
  title: string
  /** How its last run ended, unless that was an init container's success. */
  exit: ContainerStateTerminated | undefined
}

const SIGNALS: Record<number, string> = {
  126: "its command can't be run",
  127: 'command not found',
  134: 'SIGABRT',
  137: 'SIGKILL',
  139: 'SIGSEGV',
  143: 'SIGTERM',
}

export function subjectsOf(pod: Pod): Subject[] {
  const subjects = (
    noun: string,
    specs: Container[] = [],
    statuses: ContainerStatus[] = [],
  ): Subject[] =>
    statuses.map((status) => ({
      pod,
      spec: specs.find(({ name }) => name === status.name) ?? { name: status.name },
      status,
      title: `${specs.some((it) => it.name === status.name && it.restartPolicy === 'Always') ? 'sidecar container' : noun} ${status.name}`,
      exit: status.state?.terminated ?? status.lastState?.terminated,
    }))
  const inits = subjects(
    'init container',
    pod.spec?.initContainers,
    pod.status?.initContainerStatuses,
  )
  const mains = subjects('container', pod.spec?.containers, pod.status?.containerStatuses)
  const restarts = (pod.spec?.restartPolicy ?? 'Always') === 'Always'
  const isDone = ({ status }: Subject): boolean => status.state?.terminated?.exitCode === 0
  return [...inits.filter((it) => !isDone(it)), ...mains.filter((it) => restarts || !isDone(it))]
}

export function cannotStart({ pod, spec, status, title, exit }: Subject): Cause | undefined {
  const { reason, message } = status.state?.waiting ?? {}
  const cause = (why: string, words: string | undefined): Cause => {
    const line = words?.replace(
      /^.*(?:unable to start container process|starting container process caused):? /,
      '',
    )
    const signatures = line ? signatureOf(pod, spec.image, line) : []
    return { text: `${title} can't start (${why})`, evidence: [line], signatures }
  }
  if (reason && !/^(?:CrashLoopBackOff|ContainerCreating|PodInitializing)$/.test(reason))
    return cause(reason, message)
  if (exit?.reason === 'StartError' || exit?.reason === 'ContainerCannotRun')
    return cause(exit.reason, exit.message)
  return undefined
}

export function outOfMemory(subject: Subject, facts: Facts): Cause | undefined {
  const { spec, title, exit } = subject
  if (exit?.reason !== 'OOMKilled') return undefined
  const limit = spec.resources?.limits?.['memory']
  const where = limit ? `at its limit of ${limit}` : 'with no limit of its own'
  return {
    text: `${title} runs out of memory ${where} (OOMKilled, exit code ${exit.exitCode}${restartsOf(subject)})`,
    evidence: errorLines(logOf(subject, facts), false).slice(-1),
  }
}

/** The kubelet keeps the hook's output to itself, so its command is the only lead. */
export function killedByHook(subject: Subject, facts: Facts): Cause | undefined {
  const { spec, title, exit } = subject
  const event = warningAbout(subject, facts, /PostStartHook|lifecycle hook/)
  if (!exit || event?.reason !== 'FailedPostStartHook' || !isOfRun(event, exit)) return undefined
  return {
    text: `${title} is killed because its postStart hook${actionText(spec.lifecycle?.postStart, spec)} fails (exit code ${exit.exitCode}${restartsOf(subject)})`,
    evidence: [event.message, ...errorLines(logOf(subject, facts), false).slice(-1)],
  }
}

export function killedByProbe(subject: Subject, facts: Facts): Cause | undefined {
  const { spec, title, exit } = subject
  // A process that crashes fails its probes too, so the exit has to look like a kill.
  if (!exit || ![0, 2, 137, 143].includes(exit.exitCode)) return undefined
  const event = warningAbout(subject, facts, /^(?:Liveness|Startup) probe/)
  if (!event || !isOfRun(event, exit)) return undefined
  const type = event.message?.startsWith('Startup') ? 'startup' : 'liveness'
  return {
    text: `${title} is killed for failing its ${type} probe${actionText(spec[`${type}Probe`], spec)} (exit code ${exit.exitCode}${restartsOf(subject)})`,
    evidence: [event.message, ...errorLines(logOf(subject, facts), false).slice(-1)],
  }
}

export function crash(subject: Subject, facts: Facts): Cause | undefined {
  const { pod, spec, status, title, exit } = subject
  if (!exit) return undefined
  const notes = [
    SIGNALS[exit.exitCode],
    status.state?.waiting?.reason,
    status.restartCount > 0 && count(status.restartCount, 'restart'),
  ].filter(Boolean)
  const ending = exit.exitCode === 0 ? ', but is meant to keep running' : ''
  const logged = errorLines(logOf(subject, facts))
  const lines = logged.length > 0 ? logged : errorLines(exit.message?.split('\n') ?? [])
  return {
    text: `${title} exits with code ${exit.exitCode}${notes.length > 0 ? ` (${notes.join(', ')})` : ''}${ending}`,
    isFromLog: true,
    evidence: lines,
    signatures: signaturesOfLog(pod, spec.image, lines),
  }
}

export function notReady(subject: Subject, facts: Facts): Cause | undefined {
  const { pod, spec, status, title } = subject
  if (!status.state?.running || status.ready) return undefined
  const log = facts.log(pod, status.name, false) ?? []
  if (title.startsWith('init')) {
    const evidence = errorLines(log)
    const signatures = signaturesOfLog(pod, spec.image, evidence)
    return { text: `${title} doesn't finish`, evidence, isFromLog: true, signatures }
  }

  const type = status.started === false && spec.startupProbe ? 'startup' : 'readiness'
  const event = warningAbout(subject, facts, /^(?:Readiness|Startup) probe/)
  const probe = spec[`${type}Probe`]
  if (!event && !probe) return undefined
  const lines = errorLines(log, false).slice(-2)
  return {
    text: `${title} ${event ? 'fails' : "hasn't passed"} its ${type} probe${actionText(probe, spec)}`,
    evidence: [event?.message, ...lines],
    isFromLog: lines.length > 0,
    signatures: signaturesOfLog(pod, spec.image, lines),
  }
}

/** The kubelet holds back repeats of an event for minutes, so the last may be from before the run. */
function isOfRun(event: KubeEvent, { startedAt }: ContainerStateTerminated): boolean {
  return lastSeen(event) >= timeOf(startedAt) - 10 * MINUTE
}

export function warningAbout(
  { pod, status }: Subject,
  facts: Facts,
  words: RegExp,
): KubeEvent | undefined {
  const isIts = (path?: string): boolean => !path || path.endsWith(`{${status.name}}`)
  return facts
    .warnings(pod)
    .find((event) => words.test(event.message ?? '') && isIts(event.involvedObject.fieldPath))
}

function actionText(action: Probe | undefined, { ports = [] }: Container): string {
  const { httpGet, tcpSocket, grpc, exec } = action ?? {}
  const port = (httpGet ?? tcpSocket ?? grpc)?.port
  if (port === undefined) return exec?.command ? ` \`${exec.command.join(' ')}\`` : ''
  const isDeclared =
    ports.length === 0 || ports.some((it) => it.containerPort === port || it.name === port)
  const declared = isDeclared
    ? ''
    : `, though it declares port ${ports.map((it) => it.containerPort).join(', ')}`
  return ` ${httpGet ? `GET ${httpGet.path ?? '/'} ` : ''}on port ${port}${declared}`
}

function restartsOf({ status }: Subject): string {
  return status.restartCount > 0 ? `, ${count(status.restartCount, 'restart')}` : ''
}

/** The log of the run that ended. The node may have dropped either one, so the other is tried next. */
function logOf({ pod, status }: Subject, facts: Facts): string[] {
  const previous = !status.state?.terminated
  const log = facts.log(pod, status.name, previous)
  if (!log || errorLines(log).length > 0 || status.state?.running) return log ?? []
  return facts.log(pod, status.name, !previous) ?? []
}
