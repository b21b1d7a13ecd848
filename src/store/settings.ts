import { readFileSync, statSync } from 'node:fs'
import { type Document, isNode, LineCounter, parseDocument, visit } from 'yaml'
import * as z from 'zod/mini'
import { Failure, messageOf } from '../text/failure.ts'
import { isMap } from '../text/json.ts'
import { plainValue } from '../text/yaml-scalars.ts'
import { homePath } from './home.ts'

/** From the most permissive to the strictest. */
export const POLICIES = ['allow', 'ask', 'never', 'read-only', 'hidden'] as const
export type Policy = (typeof POLICIES)[number]

/** People write `on`, `Yes` or `"30"`, and mean the same as `true` or 30. */
function typed<T extends z.ZodMiniType>(schema: T): z.ZodMiniType<z.output<T>> {
  const read = (value: unknown): unknown =>
    typeof value === 'string' ? plainValue(value.trim().toLowerCase()) : value
  return z.pipe(z.transform(read), schema as z.ZodMiniType<z.output<T>>)
}

const toggle = typed(z.boolean('should be on or off (true or false)'))
const seconds = typed(
  z
    .number('should be a number of seconds')
    .check(z.positive('should be above 0'), z.lte(86_400, 'should be at most 86400')),
)
const port = typed(
  z
    .int('should be a port number')
    .check(z.gte(0, 'should be a port number'), z.lte(65_535, 'should be a port number')),
)
const NEEDS_QUOTES = 'a pattern that starts with * needs quotes'
const MAP = 'should hold keys and values'

const clusterSchema = z.strictObject(
  {
    changes: z.optional(typed(z.enum(POLICIES, `should be one of ${POLICIES.join(', ')}`))),
    server: z.optional(z.string('should be a URL')),
    production: z.optional(toggle),
  },
  'should look like { changes: ask }',
)

const settingsSchema = z.strictObject(
  {
    version: z.optional(
      typed(z.literal(1, 'should be 1: a newer Lumovi may have written this file')),
    ),
    assistants: z._default(toggle, true),
    clusters: z._default(z.record(z.string(), clusterSchema, MAP), {}),
    timeouts: z.prefault(
      z.strictObject(
        {
          change: z._default(seconds, 300),
          call: z._default(seconds, 50),
          progress: z._default(seconds, 10),
        },
        MAP,
      ),
      {},
    ),
    reads: z._default(typed(z.enum(['proxy', 'one-shot'], 'should be proxy or one-shot')), 'proxy'),
    notifications: z._default(toggle, true),
    hideCredentials: z._default(toggle, true),
    http: z.prefault(z.strictObject({ port: z._default(port, 7341) }, MAP), {}),
  },
  MAP,
)

export type Settings = z.output<typeof settingsSchema>

export function settingsPath(): string {
  return homePath('settings.yaml')
}

let last: { text: string; settings: Settings } | undefined

/** The settings as they are on disk now, so that an edit applies at once. */
export function readSettings(): Settings {
  const text = settingsText()
  if (last?.text !== text) last = { text, settings: parseSettings(text).settings }
  return last.settings
}

export function settingsText(): string {
  try {
    const exists = statSync(settingsPath(), { throwIfNoEntry: false })
    return exists ? new TextDecoder().decode(readFileSync(settingsPath())) : ''
  } catch (error) {
    throw new Failure(`Lumovi can't read its settings: ${messageOf(error)}`)
  }
}

/** An unknown key is refused: a misspelt `clusters` would otherwise uncover a hidden cluster. */
export function parseSettings(source: string): { settings: Settings; document: Document } {
  // Text copied from a web page has no-break spaces where YAML needs real ones.
  const text = source
    .replace(/\r\n?/g, '\n')
    .replace(/(?<=^|[:,{])[ \u00a0]+/gm, (spaces) => ' '.repeat(spaces.length))
    .replace(/^---\s*$(?![^])/m, '')
  const lineCounter = new LineCounter()
  const document = parseDocument(text, {
    lineCounter,
    prettyErrors: false,
    stringKeys: true,
    merge: true,
  })
  const broken = (offset: number, cause: string): Failure =>
    new Failure(
      `Lumovi can't understand ${settingsPath()}, line ${lineCounter.linePos(offset).line}: ${cause}. Mend it, and try again.`,
    )

  if (text.includes('\0')) throw broken(0, "it isn't saved as UTF-8")
  const [error] = document.errors
  if (error) {
    const isPattern = /^\s*\*/m.test(
      text.slice(text.lastIndexOf('\n', error.pos[0]) + 1, error.pos[0] + 1),
    )
    throw broken(
      error.pos[0],
      isPattern ? NEEDS_QUOTES : error.message.replace(/; please use .*/, ''),
    )
  }
  visit(document, {
    Alias(_key, alias) {
      if (!alias.resolve(document)) throw broken(alias.range?.[0] ?? 0, NEEDS_QUOTES)
    },
  })

  // A key with nothing after it is as good as absent.
  const data: unknown = document.toJS({ reviver: (_key, value) => value ?? undefined })
  const result = settingsSchema.safeParse(data ?? {})
  if (result.success) return { settings: result.data, document }

  const [issue] = result.error.issues
  const isUnknown = issue?.code === 'unrecognized_keys'
  const path = [...(issue?.path ?? []), ...(isUnknown ? issue.keys.slice(0, 1) : [])]
  const node = document.getIn(path, true)
  const subject = isMap(data) ? path.join('.') : 'the file'
  throw broken(
    (isNode(node) && node.range?.[0]) || 0,
    `${subject} ${isUnknown ? "isn't a setting" : issue?.message}`,
  )
}
