// An assistant on the real `lumovi mcp`, and a person at the real `lumovi review`.
import {
  apply,
  connect,
  type ConnectOptions,
  deployment,
  find,
  freshNamespace,
  get,
  type HomeOptions,
  makeHome,
  openReview,
  type TerminalOptions,
  unique,
} from '../support/index.ts'

export const namespace = await freshNamespace()

export const exists = async (name: string) => Boolean(await find('ConfigMap', name, namespace))
export const replicasOf = async (name: string) =>
  (await get<any>('Deployment', name, namespace)).spec.replicas

export async function newDeployment(): Promise<string> {
  const name = unique('web')
  await apply(deployment(name, { replicas: 0 }), namespace)
  return name
}

interface Asking {
  cluster?: string
  reason?: string
  name?: string
  data?: Record<string, string>
}

export async function assistantIn(options: ConnectOptions) {
  const assistant = await connect(options)

  function ask(tool: string, input: object) {
    const stop = new AbortController()
    const all = { cluster: 'demo', reason: 'The shop needs it.', ...input }
    const answer = assistant
      .call(tool, all, { signal: stop.signal })
      .catch((error: unknown) => ({ text: String(error), isError: true }))
    return { answer, withdraw: () => stop.abort() }
  }

  /** Asks to apply a ConfigMap, by default a new one. */
  function askToApply({ name = unique('flags'), data = { mode: 'on' }, ...rest }: Asking = {}) {
    const object = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, namespace }, data }
    return { name, ...ask('apply_manifest', { manifest: JSON.stringify(object), ...rest }) }
  }

  return { ...assistant, ask, askToApply }
}

export async function scene(options: HomeOptions & TerminalOptions = {}) {
  const home = makeHome(options)
  const [assistant, terminal] = await Promise.all([
    assistantIn({ home }),
    openReview(home, options),
  ])
  return { ...assistant, terminal }
}
