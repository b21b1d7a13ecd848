// The benchmark's cluster: namespaces of ten Deployments with ten pods each, three of them broken.
import pLimit from 'p-limit'
import { type Api, eventually, tolerate } from '../../fixtures/cluster/index.ts'
import { nodeObject } from '../../fixtures/node/nodes.ts'
import { program } from '../../fixtures/node/program.ts'
import { type App, createApp, podName, WORKERS } from './app.ts'

const NAMES = 'api auth cart catalog checkout gateway mailer orders search web'.split(' ')

export const CRASH_CAUSE = 'FATAL: DATABASE_URL is not set'
const CRASH_LOG = ['Starting checkout 1.4.2', 'Reading /etc/checkout/config.yaml', CRASH_CAUSE]

export const HEALTHY = appIn(0, 'web')
export const CRASHING = appIn(1, 'checkout', {
  env: [program({ exit: 1, restarts: 14, log: CRASH_LOG })],
})
export const BROKEN = [
  { app: CRASHING, cause: CRASH_CAUSE },
  {
    app: appIn(2, 'search', { env: [program({ memory: '300Mi', restarts: 14 })] }),
    cause: '128Mi',
  },
  { app: appIn(3, 'mailer', { image: 'registry.example.com/mailer:nope' }), cause: 'mailer:nope' },
]

export function team(index: number): string {
  return `team-${index}`
}

function appIn(index: number, name: string, staged?: App['staged']): App {
  return { name, namespace: team(index), replicas: 10, staged }
}

function appsIn(index: number): App[] {
  return NAMES.map(
    (name) =>
      BROKEN.find(({ app }) => app.namespace === team(index) && app.name === name)?.app ??
      appIn(index, name),
  )
}

export function podsIn(index: number): string[] {
  return appsIn(index).flatMap((app) => range(0, app.replicas).map((pod) => podName(app, pod)))
}

export function range(from: number, to: number): number[] {
  return Array.from({ length: to - from }, (_, index) => from + index)
}

export async function inBulk<T>(items: T[], make: (item: T) => Promise<unknown>): Promise<void> {
  await pLimit(16).map(items, make)
}

export async function addNamespace(api: Api, name: string): Promise<void> {
  await api.create({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } }).catch(tolerate(409))
  await api.apply({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'default' } }, name)
}

export function addWorkers(api: Api): Promise<void> {
  return inBulk(WORKERS, (name) => {
    const node = nodeObject(name, 10_250, 'v1.34.3')
    return api.create({ ...node, metadata: { name } })
  })
}

/** Adds the namespaces with these numbers, of 100 pods each. */
export async function addTeams(api: Api, indexes: number[]): Promise<void> {
  await inBulk(indexes, (index) => addNamespace(api, team(index)))
  await inBulk(indexes.flatMap(appsIn), (app) => createApp(api, app))
}

export async function fill(api: Api): Promise<void> {
  await addWorkers(api)
  await addTeams(api, range(0, 100))
  await eventually(async () => {
    const pods = await api.list('Pod', CRASHING.namespace, { labelSelector: 'app=checkout' })
    return pods.every((pod) => JSON.stringify(pod.status).includes('CrashLoopBackOff'))
  })
}
