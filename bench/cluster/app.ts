// One application as a real cluster has it: a Deployment, its ReplicaSet and its pods.
import { createHash } from 'node:crypto'
import type { Container } from 'kubernetes-types/core/v1.js'
import type { Api, Loose } from '../../fixtures/cluster/index.ts'
import { nodeNames } from '../../fixtures/node/nodes.ts'

export interface App {
  name: string
  namespace: string
  replicas: number
  /** What differs in its container. A stand-in node then runs its pods, with events and logs. */
  staged?: Partial<Container>
  /** Its pods wait for an image that can't be pulled, on nodes that nothing acts for. */
  isStuck?: boolean
}

/** Nothing acts for these nodes, so that thousands of pods cost no CPU once they are made. */
export const WORKERS = Array.from({ length: 100 }, (_, index) => `worker-${index + 1}`)

const YESTERDAY = new Date(Date.now() - 86_400_000).toISOString()
/** The letters of Kubernetes' generated names, which take more tokens than tidy ones. */
const LETTERS = 'bcdfghjklmnpqrstvwxz2456789'

function hashOf(seed: string, length: number, letters = LETTERS): string {
  const bytes = [...createHash('sha256').update(seed).digest().subarray(0, length)]
  return bytes.map((byte) => letters[byte % letters.length]).join('')
}

function templateHash({ namespace, name }: App): string {
  return hashOf(`${namespace}/${name}`, 10, '456789bcdf')
}

export function podName(app: App, index: number): string {
  return `${app.name}-${templateHash(app)}-${hashOf(`${app.namespace}/${app.name}/${index}`, 5)}`
}

export function deploymentOf({ name, namespace, replicas, staged }: App): Loose {
  const labels = { app: name, team: namespace }
  const container = {
    name: 'app',
    image: `registry.example.com/${name}:1.4.2`,
    ports: [{ containerPort: 8080 }],
    env: [{ name: 'LOG_LEVEL', value: 'info' }],
    resources: { requests: { cpu: '10m', memory: '32Mi' }, limits: { memory: '128Mi' } },
    readinessProbe: { httpGet: { path: '/healthz', port: 8080 } },
    ...staged,
  }
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name, namespace, labels },
    spec: {
      replicas,
      selector: { matchLabels: { app: name } },
      template: { metadata: { labels }, spec: { containers: [container] } },
    },
  }
}

export async function createApp(api: Api, app: App): Promise<void> {
  const { name, namespace, replicas, staged, isStuck } = app
  const ready = isStuck || staged ? 0 : replicas
  const counts = { observedGeneration: 1, replicas, readyReplicas: ready, availableReplicas: ready }
  const annotations = { 'deployment.kubernetes.io/revision': '1' }
  const { metadata, spec, ...type } = deploymentOf(app)

  const deployment = await api.create({ ...type, metadata: { ...metadata, annotations }, spec })
  await api.setStatus('Deployment', name, namespace, {
    ...counts,
    updatedReplicas: replicas,
    conditions: [
      condition('Available', ready > 0, `MinimumReplicas${ready ? 'Available' : 'Unavailable'}`),
      condition('Progressing', true, 'NewReplicaSetAvailable'),
    ],
  })

  const labels = { ...metadata!.labels, 'pod-template-hash': templateHash(app) }
  const set = await api.create({
    apiVersion: 'apps/v1',
    kind: 'ReplicaSet',
    metadata: { ...ownedBy(deployment), name: `${name}-${templateHash(app)}`, labels, annotations },
    spec: { ...spec, template: { ...spec.template, metadata: { labels } } },
  })
  await api.setStatus('ReplicaSet', set.metadata.name, namespace, counts)

  for (let index = 0; index < replicas; index++) {
    const seed = createHash('sha256').update(podName(app, index)).digest()
    const nodeName = staged ? nodeNames[0] : WORKERS[seed[0]! % WORKERS.length]
    const pod = await api.create({
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { ...ownedBy(set), name: podName(app, index), labels },
      spec: { ...spec.template.spec, nodeName },
    })
    if (staged) continue
    const path = `/api/v1/namespaces/${namespace}/pods/${pod.metadata.name}/status`
    await api.request('PUT', `${path}?fieldManager=kubelet`, {
      ...pod,
      status: { ...pod.status, ...podStatus(pod.spec.containers[0].image, seed, !isStuck) },
    })
  }
}

function ownedBy({ apiVersion, kind, metadata }: Loose) {
  const { name = '', uid = '', namespace } = metadata!
  const owner = { apiVersion: apiVersion!, kind: kind!, name, uid, controller: true }
  return { namespace, ownerReferences: [owner] }
}

function condition(type: string, holds: boolean, reason?: string) {
  return { type, status: holds ? 'True' : 'False', reason, lastTransitionTime: YESTERDAY }
}

function podStatus(image: string, seed: Buffer, ready: boolean) {
  const waiting = { reason: 'ImagePullBackOff', message: `Back-off pulling image "${image}"` }
  return {
    phase: ready ? 'Running' : 'Pending',
    startTime: YESTERDAY,
    hostIP: `10.0.0.${seed[0]}`,
    podIP: `10.244.${seed[1]}.${seed[2]}`,
    conditions: [
      ...['PodReadyToStartContainers', 'Initialized'].map((type) => condition(type, true)),
      ...['Ready', 'ContainersReady'].map((type) => condition(type, ready)),
      condition('PodScheduled', true),
    ],
    containerStatuses: [
      {
        name: 'app',
        image,
        imageID: `${image}@sha256:${seed.toString('hex')}`,
        containerID: `containerd://${seed.toString('hex')}`,
        ready,
        started: ready,
        restartCount: 0,
        state: ready ? { running: { startedAt: YESTERDAY } } : { waiting },
      },
    ],
  }
}
