import { existsSync } from 'node:fs'
import { type Cluster, type ClusterAccess, startCluster } from '../../../fixtures/cluster/index.ts'
import { recall, remember } from './memory.ts'
import type { SharedCluster } from './messages.ts'

/** Starts a cluster that later runs use in place of their own, until this process ends. */
export async function keepCluster(): Promise<void> {
  const cluster = await startCluster({ report: console.log })
  remember('cluster', accessTo(cluster))
  console.log(`\`npm test\` uses this cluster until you end process ${process.pid} (Ctrl-C).`)
  console.log(`export KUBECONFIG=${cluster.kubeconfig}`)
}

/** The run's cluster. It starts only when a file asks for it. */
export function sharedCluster() {
  let starting: Promise<Cluster> | undefined
  return {
    get: async (): Promise<SharedCluster> => {
      const kept = recall<ClusterAccess>('cluster')
      if (kept && existsSync(kept.folder)) {
        return { ...kept, kubectl: process.env.LUMOVI_KUBECTL || kept.kubectl, kept: true }
      }
      return { ...accessTo(await (starting ??= startCluster())), kept: false }
    },
    stop: async (): Promise<void> => {
      await starting?.then((cluster) => cluster.stop(), console.error)
    },
  }
}

function accessTo(cluster: Cluster): ClusterAccess {
  return JSON.parse(JSON.stringify({ ...cluster, api: undefined })) as ClusterAccess
}
