import type { Cluster } from '../../kubectl/clusters.ts'
import { hasSubresource } from '../../kubectl/kinds.ts'
import type { Target } from '../../kubectl/object.ts'
import { Failure } from '../../text/failure.ts'
import { count, plural } from '../../text/words.ts'
import { type Change, kubectlLine, reference, titled } from '../change.ts'

export async function scale(cluster: Cluster, target: Target, replicas: number): Promise<Change> {
  if (!(await hasSubresource(cluster, target.kind, 'scale')))
    throw new Failure(`${plural(target.kind.kind)} can't be scaled.`)
  const amount = count(replicas, 'replica')
  return {
    title: `Scale ${titled(target)} to ${amount}`,
    done: () => `Scaled ${target.name} to ${amount}`,
    already: `${target.name} already runs ${amount}`,
    command: kubectlLine(
      cluster.name,
      target.namespace,
      'scale',
      reference(target),
      `--replicas=${replicas}`,
    ),
    // `kubectl scale --dry-run` prints the old count, so this patches what that command would.
    steps: [
      {
        type: 'patch',
        target,
        subresource: 'scale',
        patchType: 'merge',
        patch: { spec: { replicas } },
        isRoutine: true,
      },
    ],
  }
}
