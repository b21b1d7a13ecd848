import { Failure } from '../text/failure.ts'
import type { Context } from './contexts.ts'
import { runKubectl } from './process.ts'

const KEEPS_PREFIX_SINCE = 34

/** kubectl's own version, like `{ minor: 34, text: 'v1.34.3' }`. */
export async function kubectlVersion(): Promise<{ minor: number; text: string }> {
  const { stdout } = await runKubectl(['version', '--client', '--output=json'])
  const { clientVersion } = JSON.parse(stdout) as {
    clientVersion: { minor: string; gitVersion: string }
  }
  return { minor: Number.parseInt(clientVersion.minor), text: clientVersion.gitVersion }
}

/** An older kubectl drops the path of the server's URL from `--raw`, and reaches another cluster. */
export async function checkRawIsSafe({ name, server }: Context): Promise<void> {
  if (!/^(?:\w+:\/\/)?[^/]+\/+[^/]/.test(server.replace(/^\w+:\/\//, ''))) return
  const { minor, text } = await kubectlVersion()
  if (minor >= KEEPS_PREFIX_SINCE) return
  throw new Failure(
    `The server URL of ${name} has a path, which kubectl ${text} would drop from this request and so reach another cluster. Nothing was sent. Use kubectl 1.${KEEPS_PREFIX_SINCE} or newer.`,
  )
}
