import { hideCredentials, hideCredentialsIn } from '../redact/credentials.ts'
import { CUT } from '../redact/secrets.ts'
import { isMap, type JsonMap, mapValues } from '../text/json.ts'
import { count } from '../text/words.ts'
import { writeRow, writeYaml } from '../text/write-yaml.ts'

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
const SHORTEST_CUT = 200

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

function fits(text: string, bytes: number): boolean {
  return Buffer.byteLength(text) <= bytes
}

function cutText(text: string, bytes: number): string {
  if (fits(text, bytes)) return text
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(bytes))
  return `${text.slice(0, read)}… ${CUT} ${text.length - read} more characters)`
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

/** Shortens long texts first, and then long lists, until the answer fits. */
function fittedData(
  data: unknown,
  { rows = [], ifCut = 'Ask for less.' }: { rows?: string[]; ifCut?: string },
  room: number,
): string {
  const whole = weightOf(data) <= room ? written(data, rows) : undefined
  if (whole !== undefined && fits(whole, room)) return whole

  let [characters, items] = [Math.floor(room * 0.9), Math.max(longestOf(data), 1)]
  for (;;) {
    const shorter = shortened(data, characters, items)
    const text = weightOf(shorter) <= room ? written(shorter, rows) : undefined
    if (text !== undefined && (fits(text, room) || items === 1)) {
      const lists =
        items < longestOf(data)
          ? `only the first ${items} of up to ${longestOf(data)} entries are shown`
          : 'long values are shortened'
      return `${cutText(text, room)}\n# Cut to fit: ${lists}. ${ifCut}`
    }
    if (characters > SHORTEST_CUT) characters = Math.floor(characters / 2)
    else if (items > 1) items = Math.floor(items * 0.85)
    else return `# Too long to show. ${ifCut}`
  }
}

function written(data: unknown, rows: string[]): string {
  const asRows = (list: unknown[]): string => list.map((row) => `- ${writeRow(row)}`).join('\n')
  if (Array.isArray(data)) return asRows(data) || '[]'
  if (!isMap(data) || rows.length === 0) return writeYaml(data)
  return Object.entries(data)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) =>
      rows.includes(key) && Array.isArray(value) && value.length > 0
        ? `${key}:\n${asRows(value)}`
        : writeYaml({ [key]: value }),
    )
    .join('\n')
}

/** Fewer bytes than its YAML would take, found without writing it. */
function weightOf(data: unknown): number {
  if (typeof data === 'string') return data.length
  if (typeof data !== 'object' || data === null) return 0
  return Object.values(data).reduce<number>((sum, item) => sum + 1 + weightOf(item), 0)
}

function longestOf(data: unknown): number {
  if (typeof data !== 'object' || data === null) return 0
  const items = Object.values(data)
  return items.reduce<number>((most, item) => Math.max(most, longestOf(item)), items.length)
}

function shortened(data: unknown, characters: number, items: number): unknown {
  if (typeof data === 'string') return cutText(data, characters)
  if (Array.isArray(data))
    return data.slice(0, items).map((item) => shortened(item, characters, items))
  if (!isMap(data)) return data
  // A map with few keys is a record, whose fields must all stay.
  const kept = Object.fromEntries(Object.entries(data).slice(0, Math.max(items, 30)))
  const shorter = mapValues(kept, (value) => shortened(value, characters, items))
  const listed = shorter['items']
  if (Array.isArray(listed) && typeof data['total'] === 'number' && listed.length < data['total'])
    shorter['shown'] = listed.length
  return shorter
}
