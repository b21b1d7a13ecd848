import { distinct } from '../collections.ts'
import { readable } from './log-formats.ts'

const MOST_LINES = 3
/** Only a line's start is judged, so that a huge one costs no more than a short one. */
const JUDGED = 600

/** The node answers with these in place of a log, and with HTTP 200. */
const FROM_THE_NODE =
  /^(?:unable to retrieve container logs|failed to (?:try resolving symlinks|create fsnotify))/
const FRAME =
  /^\s+at |^\s*File ".*", line \d|^\s+from \S+:\d|^goroutine \d|^\s+\/\S+:\d|^[\w./*()-]+\(.*\)$|^\s*\.\.\. \d+ |^\s*[\^~]+\s*$|^#\d+ |^\s*\d+: \S+$|^Traceback \(|^(?:exit status \d|Node\.js v\d|note: run with|stack backtrace|Stack trace:|created by |During handling of|The above exception)|^\s*(?:raise|throw) /
/** Node.js prints an error's fields after its stack. Those of one word add nothing. */
const FIELD = /^\s+\w+: (?:'\w*'|[\w-]+),?$/
/** What a launcher adds to any failure of its program. */
const EPILOGUE =
  /^npm (?:error|ERR!) (?:Lifecycle|code (?:\d|ELIFECYCLE)|errno|path|workspace|location|command|A complete log)|^error Command failed with exit code|ELIFECYCLE\W+Command failed/
/** What is left of a key whose first line was cut off. */
const ENCODED = /^[A-Za-z\d+/]{40,}={0,2}$|^-----END /
const LEVEL =
  /\b(?:level|lvl|severity)\W{1,4}(?:info|debug|trace|warn)|^(?:\S+ ){0,3}\W?(?:INFO|DEBUG|TRACE|NOTICE|WARN|WARNING)\b|^[IW]\d{4} /

/** Strongest first. */
const SIGNS = [
  /\b(?:FATAL|PANIC|CRITICAL|EMERG)\b|\b[Ff]atal(?: error)?:|^panic:|panicked at|\[(?:emerg|crit)\]|^F\d{4} |\b(?:level|lvl|severity)\W{1,4}(?:fatal|panic|crit)|Unhandled exception|Uncaught |^Caused by: |^Exception in thread|^[\w.$]*(?:Error|Exception)(?: \[\w+\])?(?::|$)|\([\w:]+(?:Error|Exception)\)$|Segmentation fault/,
  /\b(?:error|err|severe|fatal)\b|\w(?:Exception|Error)\b|^E\d{4} |^fail:/i,
  /\b(?:fail(?:ed|ure|s)?|cannot|can't|could ?not|couldn't|unable|denied|refused|not found|no such|invalid|missing|required|must be|not set|unknown|unrecognized|timed? ?out|unreachable|forbidden|unauthorized|out of memory|killed|read-only)\b/i,
]

/** The lines of a log that tell its error. With none, its last lines, if `orLast` is set. */
export function errorLines(log: readonly string[], orLast = true): string[] {
  if (FROM_THE_NODE.test(log[0] ?? '')) return []
  const lines = log.map(readable).filter((line) => !isNoise(line.slice(0, JUDGED)))

  for (const [strength, sign] of SIGNS.entries()) {
    const tells = (line: string): boolean =>
      sign.test(line.slice(0, JUDGED)) &&
      (strength === SIGNS.length - 1 || !LEVEL.test(line.slice(0, JUDGED)))
    const told = lines.flatMap((line, index) =>
      tells(line) ? [withSequel(line, lines[index + 1])] : [],
    )
    if (told.length === 0) continue
    // A last word like "FATAL: exiting" leaves the reason to the error before it.
    const last = lines.findLastIndex(tells)
    const before = lines.slice(Math.max(0, last - 3), last).findLast(isComplaint)
    const after = lines.slice(last + 1).findLast(isComplaint)
    const picked = [
      told.length === 1 ? before : undefined,
      ...unrepeated(told).slice(-MOST_LINES),
      after,
    ]
    const isNew = (line: string): boolean =>
      told.includes(line) || !told.some((it) => it.includes(line))
    return distinct(picked.filter((line) => line !== undefined).filter(isNew))
      .slice(-MOST_LINES)
      .map((line) => line.trim())
  }
  return orLast ? lines.slice(-2).map((line) => line.trim()) : []
}

function isNoise(line: string): boolean {
  return [FRAME, FIELD, EPILOGUE, ENCODED].some((it) => it.test(line)) || !/\p{L}/u.test(line)
}

function isComplaint(line: string): boolean {
  const start = line.slice(0, JUDGED)
  return !LEVEL.test(start) && !/^\s/.test(start) && SIGNS.some((sign) => sign.test(start))
}

/** Rust, among others, puts the message on the line after a colon. */
function withSequel(line: string, next: string | undefined): string {
  return line.endsWith(':') && next ? `${line} ${next.trim()}` : line
}

/** Lines that differ only in their numbers are retries, of which the last stands for all. */
function unrepeated(lines: string[]): string[] {
  return [...new Map(lines.map((line) => [line.replace(/\d+/g, '0'), line])).values()]
}
