import { once } from 'node:events'
import { watchFile } from 'node:fs'
import { createServer, type RequestListener, type Server, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { writesFinished } from '../../changes/pipeline.ts'
import { escapeLines } from '../../redact/terminal.ts'
import { readSettings, settingsPath } from '../../store/settings.ts'
import { onNewToken, readToken } from '../../store/token.ts'
import { codeOf, Failure, messageOf } from '../../text/failure.ts'
import type { Host } from '../host.ts'
import { admit, Refusal } from './admission.ts'
import { Sessions, settingsOrDefaults } from './sessions.ts'

/** Serves any number of assistants on loopback, until a signal ends it. */
export async function serveHttp(host: Host, fixedPort: number | undefined): Promise<void> {
  const sessions = new Sessions(host)
  let settings = settingsOrDefaults()
  let token = readToken()

  // Also run for each request, so that a client with the new token isn't let go with the old ones.
  const catchUp = (): void => {
    const before = token
    token = ''
    try {
      token = readToken()
    } finally {
      if (token !== before) void sessions.endAll()
    }
  }
  const serve: RequestListener = (request, response) => {
    const answer = async (): Promise<void> => {
      catchUp()
      admit(request, token)
      await sessions.serve(request, response)
    }
    answer().catch((error: unknown) => refuse(response, error))
  }

  let server = await listen(fixedPort ?? settings.http.port, serve)
  console.error('Clients send `lumovi token` as a bearer token. Approve in `lumovi review`.')

  const followSettings = async (): Promise<void> => {
    const before = settings
    settings = readSettings()
    if (before.assistants && !settings.assistants) void sessions.endAll()
    if (fixedPort !== undefined || settings.http.port === before.http.port) return
    const old = server
    server = await listen(settings.http.port, serve)
    await stop(old, sessions)
  }
  watchFile(settingsPath(), { interval: 100 }, () => void followSettings().catch(report))
  followSettings().catch(report)
  onNewToken(() => void Promise.resolve().then(catchUp).catch(report))

  await new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, resolve)
  })
  await stop(server, sessions)
  await writesFinished()
}

async function listen(port: number, serve: RequestListener): Promise<Server> {
  const server = createServer(serve)
  await once(server.listen(port, '127.0.0.1'), 'listening').catch((error: unknown) => {
    const why =
      codeOf(error) === 'EADDRINUSE' ? 'it is in use, perhaps by another Lumovi' : messageOf(error)
    throw new Failure(`Lumovi can't listen on port ${port}: ${why}. Choose another with --port.`)
  })
  console.error(`Serving MCP at http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`)
  return server
}

async function stop(server: Server, sessions: Sessions): Promise<void> {
  server.close()
  await sessions.endAll()
  server.closeAllConnections()
}

function refuse(response: ServerResponse, error: unknown): void {
  if (response.headersSent) return void response.destroy()
  if (!(error instanceof Refusal)) report(error)
  const { status, message } =
    error instanceof Refusal ? error : new Refusal(500, "Lumovi can't serve: see its output.")
  if (status === 401) response.setHeader('www-authenticate', 'Bearer')
  response
    .writeHead(status, { 'content-type': 'application/json' })
    .end(JSON.stringify({ jsonrpc: '2.0', id: null, error: { code: -32_000, message } }))
}

function report(error: unknown): void {
  console.error(escapeLines(messageOf(error)))
}
