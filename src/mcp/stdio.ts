import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js'
import { writesFinished } from '../changes/pipeline.ts'
import type { Host } from './host.ts'
import { createServer } from './server.ts'

/** Serves one assistant on standard input and output, until it leaves. */
export async function serveStdio(host: Host): Promise<void> {
  const server = createServer(host)
  await server.connect(new StdioServerTransport())

  // The SDK's transport ignores the end of its input.
  await new Promise((resolve) => {
    process.stdin.once('end', resolve)
    process.stdout.on('error', resolve)
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, resolve)
  })
  await server.close()
  await writesFinished()
}
