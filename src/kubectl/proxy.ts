import { Agent } from 'node:http'
import { newSocket, removeSocket } from '../store/sockets.ts'
import type { Context } from './contexts.ts'
import { timedOut } from './errors.ts'
import { failureOf, type Kubectl, PATIENCE_SECONDS, startKubectl } from './process.ts'

const IDLE_MS = 10 * 60 * 1000
// Anchored, because kubectl's default also blocks reads in a namespace named `pods`.
const REJECTED_PATHS =
  '^/api/v1/(namespaces/[^/]+/(pods|services)|nodes)/[^/]+/(exec|attach|portforward|proxy)(/|$)'

const proxies = new Map<string, Proxy>()

/** The context's running proxy, started if need be. */
export function proxyFor(context: Context): Proxy {
  const known = proxies.get(context.name)
  if (known?.context.stamp === context.stamp) return known
  known?.retire()
  const proxy = new Proxy(context)
  proxies.set(context.name, proxy)
  return proxy
}

/** A `kubectl proxy` that serves only GET requests, on a private socket. */
export class Proxy {
  readonly context: Context
  readonly socketPath = newSocket('proxy')
  readonly agent = new Agent({ keepAlive: true, maxFreeSockets: 32 })
  readonly ready: Promise<Kubectl>
  /** When the cluster last answered through it. */
  answeredAt = 0
  /** Whether a read has ever succeeded through it. */
  hasWorked = false
  #users = 0
  #isRetired = false
  readonly #idle = setTimeout(() => this.retire(), IDLE_MS).unref()

  constructor(context: Context) {
    this.context = context
    this.ready = this.#start()
    this.ready.catch(() => this.retire())
  }

  /** Keeps it running until the returned function is called. */
  hold(): () => void {
    this.#users++
    this.#idle.refresh()
    return () => {
      if (--this.#users === 0 && this.#isRetired) this.retire()
    }
  }

  /** It takes no new reads, and ends after those under way. */
  retire(): void {
    this.#isRetired = true
    if (proxies.get(this.context.name) === this) proxies.delete(this.context.name)
    if (this.#users > 0) return
    clearTimeout(this.#idle)
    this.agent.destroy()
    removeSocket(this.socketPath)
    this.ready.then((kubectl) => kubectl.stop()).catch(() => undefined)
  }

  async #start(): Promise<Kubectl> {
    const { name } = this.context
    const kubectl = await startKubectl([
      `--context=${name}`,
      'proxy',
      `--unix-socket=${this.socketPath}`,
      '--append-server-path',
      '--reject-methods=^[^G]',
      `--reject-paths=${REJECTED_PATHS}`,
    ])
    void kubectl.ended.then(() => this.retire())

    let timer: NodeJS.Timeout | undefined
    await new Promise<void>((resolve, reject) => {
      let stdout = ''
      kubectl.stdout.on('data', (chunk: Buffer) => {
        stdout += chunk.toString()
        if (stdout.includes('Starting to serve')) resolve()
      })
      void kubectl.ended.then((code) => reject(failureOf(name, code, stdout, kubectl.words())))
      timer = setTimeout(() => {
        reject(timedOut(name, PATIENCE_SECONDS, kubectl.words()))
        kubectl.stop()
      }, PATIENCE_SECONDS * 1000)
    }).finally(() => clearTimeout(timer))
    kubectl.unref()
    return kubectl
  }
}
