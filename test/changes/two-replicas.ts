import { apply, deployment, get } from '../support/index.ts'

/** For tests that ask to scale a Deployment, and see whether it was. */
export function twoReplicasIn(namespace: string) {
  return {
    /** Makes a Deployment, and gives the arguments that name it. */
    workload: async (name: string) => {
      await apply(deployment(name, { replicas: 2 }), namespace)
      return { kind: 'deploy', namespace, name }
    },
    replicas: async (name: string) => (await get('Deployment', name, namespace)).spec.replicas,
  }
}
