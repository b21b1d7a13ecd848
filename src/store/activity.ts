import { open, readFile } from 'node:fs/promises'
import { codeOf } from '../text/failure.ts'
import { homePath, writablePath } from './home.ts'

/** One line of the activity log. A change has a `started` line, then one with its outcome. */
export interface Activity {
  id: string
  at: string
  outcome: 'started' | 'made' | 'failed' | 'unknown' | 'rejected'
  cluster: string
  server: string
  namespace?: string
  assistant: string
  title: string
  reason: string
  command: string
  /** Who said yes: a person, or the cluster's Allow setting. */
  approvedBy?: 'person' | 'allow'
  /** The person's note on a rejection. */
  note?: string
  /** Why it failed, or why its outcome is unknown. */
  detail?: string
}

const FILE = 'activity.jsonl'
const NEWLINE = 0x0a

/** Appends a line in one write, which the system never interleaves with another server's. */
export async function recordActivity(activity: Omit<Activity, 'at'>): Promise<void> {
  const line = JSON.stringify({ version: 1, at: new Date().toISOString(), ...activity })
  const file = await open(writablePath(FILE), 'a+', 0o600)
  try {
    const { size } = await file.stat()
    const { buffer } = await file.read(Buffer.of(NEWLINE), 0, 1, Math.max(0, size - 1))
    // A crash may have left half a line, which must not swallow this one.
    const bytes = Buffer.from(`${buffer[0] === NEWLINE ? '' : '\n'}${line}\n`)
    const { bytesWritten } = await file.write(bytes)
    if (bytesWritten < bytes.length) throw new Error('the disk is full')
    await file.datasync()
  } finally {
    await file.close()
  }
}

/** Each change once, as its latest line has it, the newest first. Lines are parsed as needed. */
export async function* readActivity(): AsyncGenerator<Activity> {
  const log = await readFile(homePath(FILE)).catch((error: unknown) => {
    if (codeOf(error) === 'ENOENT') return Buffer.alloc(0)
    throw error
  })
  const seen = new Set<string>()
  for (let end = log.length; end > 0;) {
    const start = log.lastIndexOf(NEWLINE, end - 1)
    const activity = parseLine(log.toString('utf8', start + 1, end))
    end = start
    if (!activity || seen.has(activity.id)) continue
    seen.add(activity.id)
    yield activity.outcome === 'started' ? { ...activity, outcome: 'unknown' } : activity
  }
}

function parseLine(line: string): Activity | undefined {
  try {
    const activity = JSON.parse(line) as Activity
    return typeof activity.id === 'string' ? activity : undefined
  } catch {
    return undefined
  }
}
