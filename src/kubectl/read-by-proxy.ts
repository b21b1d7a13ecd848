import { get, type IncomingMessage } from 'node:http'
import { text } from 'node:stream/consumers'
import { codeOf, messageOf } from '../text/failure.ts'
import type { Context } from './contexts.ts'
import { type ClusterFailure, failedAs, refused, timedOut, unreachable } from './errors.ts'
import { PATIENCE_SECONDS } from './process.ts'
import { type Proxy, proxyFor } from './proxy.ts'

export interface ReadOptions {
  /** Only a hint: one-shot reads can't send it, and some servers ignore it. */
  accept?: string | undefined
  signal?: AbortSignal | undefined
}

const PROXY_GONE: unknown[] = ['ENOENT', 'ECONNREFUSED', 'ECONNRESET', 'EPIPE']
const REASONS: Record<number, string> = {
  401: 'Unauthorized',
  403: 'Forbidden',
  404: 'NotFound',
  503: 'ServiceUnavailable',
}

export async function readByProxy(
  context: Context,
  path: string,
  options: ReadOptions,
): Promise<IncomingMessage> {
  for (let isRetry = false; ; isRetry = true) {
    const proxy = proxyFor(context)
    try {
      return await request(proxy, path, options)
    } catch (error) {
      // A 401 makes the proxy log in anew, but only for the next request.
      const isExpired = failedAs(error, 'Unauthorized')
      const isGone = PROXY_GONE.includes(codeOf(error))
      if (isGone || (isExpired && isRetry)) proxy.retire()
      if (isGone && isRetry) throw unreachable(context.name, messageOf(error))
      if (isRetry || !(isGone || isExpired)) throw error
    }
  }
}

async function request(
  proxy: Proxy,
  path: string,
  { accept, signal }: ReadOptions,
): Promise<IncomingMessage> {
  const release = proxy.hold()
  const kubectl = await proxy.ready.catch((error: unknown) => {
    release()
    throw error
  })
  const { name } = proxy.context
  const began = performance.now()
  const heard = kubectl.words().length
  const newWords = (): string => kubectl.words().slice(heard)

  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    let body: IncomingMessage | undefined
    const outgoing = get(
      {
        socketPath: proxy.socketPath,
        agent: proxy.agent,
        path,
        headers: { accept: accept ?? 'application/json, */*' },
        timeout: PATIENCE_SECONDS * 1000,
        signal,
      },
      (incoming) => resolve((body = incoming)),
    )
    outgoing.once('close', release).on('error', reject)
    outgoing.once('timeout', () => {
      // A hung login blocks every later request. One slow API doesn't.
      if (proxy.answeredAt < began) proxy.retire()
      ;(body ?? outgoing).destroy(timedOut(name, PATIENCE_SECONDS, newWords()))
    })
  })

  proxy.answeredAt = performance.now()
  if (response.statusCode === 200) return response
  throw failure(name, response, await text(response), newWords())
}

function failure(
  context: string,
  response: IncomingMessage,
  body: string,
  words: string,
): ClusterFailure {
  const code = response.statusCode ?? 0
  if (response.headers['content-type']?.includes('json')) {
    const status = JSON.parse(body) as { reason?: string; message?: string }
    return refused(context, status.reason ?? REASONS[code] ?? 'Other', status.message ?? body)
  }
  // The proxy's own errors are plain text, and a login plugin's words are on its standard error.
  const reason = REASONS[code]
  return reason ? refused(context, reason, body.trim()) : unreachable(context, `${words}\n${body}`)
}
