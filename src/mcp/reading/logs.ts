import pLimit from 'p-limit'
import type { Cluster } from '../../kubectl/clusters.ts'
import { objectPath } from '../../kubectl/paths.ts'
import { readStream } from '../../kubectl/read.ts'
import { messageOf } from '../../text/failure.ts'
import { clip, count, sentence, some } from '../../text/words.ts'
import type { Call } from '../tool.ts'
import { excerpt, lineHider, linesOf } from './log-lines.ts'
import type { LogSource } from './log-sources.ts'
import { LogTail } from './log-tail.ts'

const AT_ONCE = 8
/** Leaves room in the answer for the notes. */
const MARGIN = 2000

export interface LogQuery {
  tailLines: number
  previous?: boolean | undefined
  sinceSeconds?: number | undefined
  match?: string | undefined
}

/** The newest lines of these logs, merged by time, and notes on what is missing from them. */
export async function readLogs(
  cluster: Cluster,
  sources: LogSource[],
  { tailLines, previous, sinceSeconds, match }: LogQuery,
  call: Call,
): Promise<{ lines: string[]; notes: string[] }> {
  const tail = new LogTail(tailLines, call.assistant.answerLimit - MARGIN)
  const sought =
    match &&
    new RegExp(
      match.replace(/[^\w\s]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`),
      'i',
    )
  const late = AbortSignal.timeout(
    Math.max(0, Math.round(call.arrivedAt + call.settings.timeouts.call * 1000 - Date.now())),
  )
  const signal = AbortSignal.any([call.signal, late])
  const timestamps = sources.length > 1
  let searched = 0

  async function read({ pod, container, label }: LogSource): Promise<void> {
    // A search goes through all that the node has kept.
    const query = {
      container,
      previous,
      sinceSeconds,
      timestamps,
      tailLines: match ? undefined : tailLines,
    }
    const stream = await readStream(cluster, objectPath(pod, 'log', query), { signal })
    const hide = call.settings.hideCredentials ? lineHider() : String
    for await (const lines of linesOf(stream)) {
      searched += lines.length
      for (const line of lines) {
        const stamp = (timestamps && STAMP.exec(line)?.[0]) || ''
        // Searching what is hidden would let a value be guessed, a letter at a time.
        const text = hide(line.slice(stamp.length, line.endsWith('\r') ? -1 : undefined))
        const focus = sought ? text.search(sought) : 0
        if (focus >= 0)
          tail.add(timeOf(stamp), `${label ? `[${label}] ` : ''}${excerpt(text, focus)}`)
      }
    }
  }

  const limit = pLimit(AT_ONCE)
  const results = await Promise.allSettled(sources.map((source) => limit(read, source)))
  const failures = results.flatMap((result, index) =>
    result.status === 'rejected' ? { source: sources[index], error: result.reason as unknown } : [],
  )
  const [first] = failures
  if (first && failures.length === sources.length && searched === 0 && !late.aborted)
    throw first.error

  const lines = tail.newest()
  const notes: string[] = []
  if (match)
    notes.push(
      `${tail.added} of ${count(searched, 'line')} matched${lines.length < tail.added ? `: these are the last ${lines.length}` : ''}.`,
    )
  const left = Math.min(tail.added, tailLines) - lines.length
  if (left > 0)
    notes.push(
      `Cut to fit: ${count(left, 'older line')} left out. Use match to find lines among them.`,
    )
  if (first) {
    const names = some(
      failures.map(({ source }) => source?.label ?? source?.pod.name ?? ''),
      3,
    )
    const cause = late.aborted
      ? 'time ran out. Ask for less with sinceSeconds'
      : clip(messageOf(first.error), 300)
    notes.push(sentence(`Not read in full: ${names}: ${cause}`))
  }
  return { lines, notes }
}

const STAMP = /^\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:\d\d) /

/** In milliseconds, with the finer digits that `Date` drops. A line with no time comes first. */
function timeOf(stamp: string): number {
  return stamp ? Date.parse(stamp.trim()) + Number(`0.${/\.\d{3}(\d+)/.exec(stamp)?.[1] ?? 0}`) : 0
}
