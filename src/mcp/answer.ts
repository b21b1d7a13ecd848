import { hideCredentials, hideCredentialsIn } from '../redact/credentials.ts'
import type { JsonMap } from '../text/json.ts'
import { count } from '../text/words.ts'
import { cutText, fittedData } from './fit.ts'

/** What a tool returns. `heading` and `footing` become comments above and below it. */
export type Answer =
  | string
  | (Comments & {
      /** Written as YAML. A list at the top is written a row a line. */
      data: JsonMap | unknown[]
      /** The lists in `data` that are written a row a line. */
      rows?: string[]
      /** How to get what was left out, should it be too long. */
      ifCut?: string
    })
  | (Comments & { /** Oldest first. The newest are kept. */ log: string[] })

interface Comments {
  heading?: string | undefined
  footing?: string | undefined
}

export interface Bounds {
  bytes: number
  hideCredentials: boolean
}

/** Room for the comments that say what was cut. */
const MARGIN = 400

/** The one way out to an assistant: every answer and error is redacted here, then bounded. */
export function answerText(answer: Answer, bounds: Bounds): string {
  const hide = bounds.hideCredentials ? hideCredentials : String
  if (typeof answer === 'string') return cutText(hide(answer), bounds.bytes - MARGIN)

  const comment = (text?: string): string[] =>
    text ? [`# ${cutText(hide(text).replace(/\s+/g, ' '), 2000)}`] : []
  const [above, below] = [comment(answer.heading), comment(answer.footing)]
  const room = bounds.bytes - MARGIN - Buffer.byteLength([...above, ...below].join())
  const body =
    'log' in answer
      ? newestLines(hide(answer.log.join('\n')).split('\n'), room)
      : fittedData(
          bounds.hideCredentials ? hideCredentialsIn(answer.data) : answer.data,
          answer,
          room,
        )
  return [...above, body, ...below].join('\n')
}

function newestLines(lines: string[], room: number): string {
  const kept: string[] = []
  for (const whole of lines.toReversed()) {
    const line = cutText(whole, 16_000)
    room -= Buffer.byteLength(line) + 1
    if (room < 0) break
    kept.push(line)
  }
  const left = lines.length - kept.length
  if (left > 0)
    kept.push(
      `# Cut to fit: ${count(left, 'older line')} left out. Use match to find lines among them.`,
    )
  return kept.reverse().join('\n')
}
