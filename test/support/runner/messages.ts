// What a test file's process and the runner tell each other.
import { getOneMessage, sendMessage } from 'execa'
import type { ClusterAccess } from '../../../fixtures/cluster/index.ts'

export interface SharedCluster extends ClusterAccess {
  /** Whether it outlives this run. */
  kept: boolean
}

export async function askForCluster(): Promise<SharedCluster> {
  if (!process.send) throw new Error('This test needs the cluster: run it with `npm test NAME`.')
  const [answer] = await Promise.all([getOneMessage(), sendMessage('cluster')])
  return answer as SharedCluster
}
