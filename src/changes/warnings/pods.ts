import type { PodSecurityContext, PodSpec, SecurityContext } from 'kubernetes-types/core/v1.d.ts'
import { some } from '../../text/words.ts'
import type { DryRun } from '../dry-run.ts'
import { containersOf, podSpecsIn, referencesIn } from '../pod-specs.ts'

type Facts = (spec: PodSpec) => unknown[]

/** A pod can print a Secret that it mounts, or act as its ServiceAccount. */
export function newAccess({ before, after }: DryRun): string | undefined {
  const gained = onlyIn(after, before, access)
  return gained.length > 0
    ? `It points a pod at what it didn't use before: ${some(gained, 20)}`
    : undefined
}

export function newPrivileges({ before, after }: DryRun): string | undefined {
  const gained = [
    ...onlyIn(after, before, privileges),
    ...onlyIn(before, after, restraints).map((lost) => `no longer ${lost}`),
  ]
  return gained.length > 0
    ? `It gives a pod host access or privileges: ${some(gained, 20)}`
    : undefined
}

function onlyIn(object: unknown, other: unknown, facts: Facts): string[] {
  const factsOf = (source: unknown): Set<unknown> => new Set(podSpecsIn(source).flatMap(facts))
  const known = factsOf(other)
  return [...factsOf(object)].filter(
    (fact): fact is string => typeof fact === 'string' && fact !== '' && !known.has(fact),
  )
}

function access(spec: PodSpec): unknown[] {
  const account = spec.serviceAccountName || spec.serviceAccount || 'default'
  return [
    ...referencesIn(spec).map(({ kind, name }) => kind === 'Secret' && `Secret ${name}`),
    account !== 'default' && `ServiceAccount ${account}`,
  ]
}

function privileges(spec: PodSpec): unknown[] {
  const hostPaths = new Map(spec.volumes?.map(({ name, hostPath }) => [name, hostPath?.path]))
  return [
    ...(['hostNetwork', 'hostPID', 'hostIPC'] as const).map((field) => spec[field] && field),
    ...[...hostPaths.values()].map((path) => path && `hostPath ${path}`),
    ...(spec.securityContext?.sysctls ?? []).map(({ name }) => `sysctl ${name}`),
    ...powers(spec.securityContext),
    ...containersOf(spec).flatMap(({ name, securityContext, ports = [], volumeMounts = [] }) =>
      [
        ...powers(securityContext),
        ...ports.map(({ hostPort }) => hostPort && `hostPort ${hostPort}`),
        ...volumeMounts.map(
          (mount) =>
            hostPaths.get(mount.name) &&
            !mount.readOnly &&
            `writing to ${hostPaths.get(mount.name)}`,
        ),
      ].map((fact) => fact && `${fact} in ${name}`),
    ),
  ]
}

function powers(
  context: SecurityContext & PodSecurityContext = {},
): (string | false | undefined)[] {
  return [
    context.privileged && 'privileged',
    context.allowPrivilegeEscalation && 'allowPrivilegeEscalation',
    context.runAsUser === 0 && 'runAsUser 0',
    context.procMount === 'Unmasked' && 'an unmasked /proc',
    context.windowsOptions?.hostProcess && 'hostProcess',
    context.seLinuxOptions?.type && `SELinux type ${context.seLinuxOptions.type}`,
    context.seccompProfile?.type === 'Unconfined' && 'unconfined seccomp',
    context.appArmorProfile?.type === 'Unconfined' && 'unconfined AppArmor',
    ...(context.capabilities?.add ?? []).map((capability) => `capability ${capability}`),
  ]
}

/** Lifting one of these gives a privilege too. */
function restraints(spec: PodSpec): unknown[] {
  const contexts = containersOf(spec).map(({ securityContext }): SecurityContext => ({
    ...spec.securityContext,
    ...securityContext,
  }))
  return [
    spec.automountServiceAccountToken === false && 'without a ServiceAccount token',
    contexts.every(({ runAsNonRoot }) => runAsNonRoot) && 'runAsNonRoot',
    contexts.every(({ allowPrivilegeEscalation }) => allowPrivilegeEscalation === false) &&
      'barred from escalating privileges',
    contexts.every(({ capabilities }) => capabilities?.drop?.includes('ALL')) &&
      'dropping all capabilities',
  ]
}
