import { randomBytes } from 'node:crypto'
import {
  chmodSync,
  linkSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs'
import { codeOf, Failure, messageOf } from '../text/failure.ts'
import { homePath, writablePath } from './home.ts'

const FILE = 'token'
const PRIVATE = 0o600

function tokenPath(): string {
  return homePath(FILE)
}

/** The bearer token for HTTP, as it is on disk now. The first reader makes it. */
export function readToken(): string {
  const token = explained(() => {
    const stats = statSync(tokenPath(), { throwIfNoEntry: false })
    // A link never replaces a file, so two first readers agree on one token.
    if (!stats) place(linkSync)
    else if (stats.isFile() && stats.mode & 0o077) chmodSync(tokenPath(), PRIVATE)
    return readFileSync(tokenPath(), 'utf8').trim()
  })
  if (/^[!-~]{16,}$/.test(token)) return token
  throw new Failure(
    `${tokenPath()} doesn't hold a token of 16 or more plain characters. Run \`lumovi token --new\`.`,
  )
}

export function renewToken(): string {
  return explained(() => place(renameSync))
}

/** Calls `listener` soon after each time that the token is replaced, removed or spoilt. */
export function onNewToken(listener: () => void): void {
  let known = tokenIfAny()
  setInterval(() => {
    const before = known
    known = tokenIfAny()
    if (known !== before) listener()
  }, 100).unref()
}

function tokenIfAny(): string | undefined {
  try {
    return readToken()
  } catch {
    return undefined
  }
}

/** The file appears whole, or not at all. */
function place(move: (from: string, to: string) => void): string {
  const token = randomBytes(32).toString('hex')
  const draft = writablePath(`${FILE}.${process.pid}`)
  try {
    writeFileSync(draft, `${token}\n`, { mode: PRIVATE })
    move(draft, tokenPath())
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error
  } finally {
    rmSync(draft, { force: true })
  }
  return token
}

function explained(action: () => string): string {
  try {
    return action()
  } catch (error) {
    throw new Failure(`Lumovi can't keep its token in ${tokenPath()}: ${messageOf(error)}`)
  }
}
