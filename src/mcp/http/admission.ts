import { createHash, timingSafeEqual } from 'node:crypto'
import type { IncomingMessage } from 'node:http'
import { Failure } from '../../text/failure.ts'

/** A request that isn't served, with its HTTP status. */
export class Refusal extends Failure {
  readonly status: number

  constructor(status: number, message: string) {
    super(message)
    this.status = status
  }
}

// Any port, because an SSH tunnel may put another in front of ours.
const LOOPBACK = /^(?:127\.0\.0\.1|localhost|\[::1\])(?::\d+)?$/i

/** A web page can reach loopback too: Host and Origin give it away, whatever it has learnt. */
export function admit({ headers, url = '' }: IncomingMessage, token: string): void {
  if (!LOOPBACK.test(headers.host ?? '')) {
    throw new Refusal(403, 'Lumovi answers only as 127.0.0.1 or localhost.')
  }
  if (headers.origin !== undefined && headers.origin !== `http://${headers.host}`) {
    throw new Refusal(403, "Lumovi doesn't answer web pages.")
  }
  if (!/^\/mcp\/?(?:\?|$)/.test(url)) throw new Refusal(404, 'Lumovi serves at /mcp.')

  const [, given = ''] = /^Bearer +(\S+)$/i.exec(headers.authorization ?? '') ?? []
  if (!timingSafeEqual(digest(given), digest(token))) {
    throw new Refusal(
      401,
      'Send the header "Authorization: Bearer TOKEN", with the token that `lumovi token` prints.',
    )
  }
}

function digest(text: string): Buffer {
  return createHash('sha256').update(text).digest()
}
