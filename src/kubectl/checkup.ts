import type { Context } from './contexts.ts'
import { runKubectl } from './process.ts'

/** Something that an account may or may not do. Without a namespace, it is asked for everywhere. */
export interface Action {
  verb: string
  resource: string
  group?: string
  subresource?: string
  namespace?: string
}

export async function serverVersion({ name }: Context): Promise<{ minor: number; text: string }> {
  const { stdout } = await runKubectl(['version', '--output=json'], { context: name })
  const { gitVersion } = (JSON.parse(stdout) as { serverVersion: { gitVersion: string } })
    .serverVersion
  return { minor: Number(gitVersion.split('.')[1]), text: gitVersion }
}

/** `kubectl auth can-i` for several actions at once, with one login. The server stores nothing. */
export async function mayDo({ name }: Context, actions: Action[]): Promise<boolean[]> {
  const items = actions.map((resourceAttributes) => ({
    apiVersion: 'authorization.k8s.io/v1',
    kind: 'SelfSubjectAccessReview',
    spec: { resourceAttributes },
  }))
  const { stdout } = await runKubectl(
    ['create', '--validate=false', '--filename=-', '--output=jsonpath={.status.allowed},'],
    { context: name, input: JSON.stringify({ apiVersion: 'v1', kind: 'List', items }) },
  )
  const answers = stdout.split(',')
  return actions.map((_, index) => answers[index] === 'true')
}
