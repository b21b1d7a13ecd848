import { Composer, type Document, isScalar, Lexer, LineCounter, Parser, visit } from 'yaml'
import { Failure, messageOf } from './failure.ts'
import { parseJson } from './json.ts'
import { plainValue } from './yaml-scalars.ts'

const MAX_DEPTH = 100
const MAX_ALIASES = 1000
/** Between the objects that jq prints in a row. Inside one JSON value, this can't occur. */
const NEXT_OBJECT = /(?<=\})[ \t\r]*\n\s*(?=\{)/
const NO_BREAK_SPACE = 'a no-break space, as from a web page, stands where a space belongs'
/** What the parser's own words wouldn't lead anyone to, by how the faulty line looks. */
const SLIPS: [RegExp, string][] = [
  [/^[ -]*(?:[\w./-]+:)?\u00a0/, NO_BREAK_SPACE],
  [/^\s*\/[/*]/, 'a comment begins with #, and JSON has none'],
]

/**
 * The documents in a YAML or JSON text, as kubectl would read them, without the empty ones.
 * `what` opens each error, like "The manifest". Errors never quote the text: it may be a Secret.
 */
export function readYaml(source: string, what: string): unknown[] {
  const text = source.replace(/^\ufeff/, '').replace(/\r(?!\n)/g, '\n')
  const documents = asJson(text) ?? asYaml(text, what)
  if (documents.some((document) => deeperThan(MAX_DEPTH, document))) throw tooDeep(what)
  return documents.filter((document) => document !== null)
}

/** JSON is YAML too, but its own parser is a hundred times faster. */
function asJson(text: string): unknown[] | undefined {
  try {
    return text.split(NEXT_OBJECT).map(parseJson)
  } catch {
    return undefined
  }
}

function asYaml(text: string, what: string): unknown[] {
  const lines = new LineCounter()
  const invalid = (cause: string, offset: number): Failure => {
    const { line } = lines.linePos(offset)
    const source = text.slice(lines.lineStarts[line - 1], lines.lineStarts[line])
    const [, slip = cause] = SLIPS.find(([pattern]) => pattern.test(source)) ?? []
    return new Failure(`${what} isn't valid YAML: ${slip}, at line ${line}.`)
  }
  // The library's own check for repeated keys takes quadratic time.
  const composer = new Composer({ schema: 'failsafe', merge: true, uniqueKeys: false })

  return [...composer.compose(tokens(text, lines, what))].map((document) => {
    const [error] = document.errors
    if (error) throw invalid(error.message.split(/: |"| \\| [@`%]/)[0] ?? '', error.pos[0])
    resolveScalars(document, invalid)
    try {
      return document.toJS({ maxAliasCount: MAX_ALIASES }) as unknown
    } catch (cause) {
      throw new Failure(
        messageOf(cause).startsWith('Excessive alias')
          ? `${what} expands more than ${MAX_ALIASES} aliases, which is the limit.`
          : `${what} isn't valid YAML: ${messageOf(cause).split(': ')[0]}.`,
      )
    }
  })
}

/** Stops at the limit while it reads, before deep nesting can cost time or stack. */
function* tokens(text: string, lines: LineCounter, what: string): ReturnType<Parser['parse']> {
  const parser = new Parser(lines.addNewLine)
  lines.addNewLine(0)
  for (const lexeme of new Lexer().lex(text)) {
    yield* parser.next(lexeme)
    if (parser.stack.length > 2 * MAX_DEPTH) throw tooDeep(what)
  }
  yield* parser.end()
}

function resolveScalars(document: Document, invalid: (cause: string, at: number) => Failure): void {
  visit(document, {
    Scalar(_key, node) {
      const isText = node.tag ? !/:(int|float|bool|null)$/.test(node.tag) : node.type !== 'PLAIN'
      if (!isText && typeof node.value === 'string') node.value = plainValue(node.value)
    },
    Map(_key, node) {
      const seen = new Set<unknown>()
      for (const { key } of node.items) {
        if (!isScalar(key)) throw invalid('a key must be plain text', node.range?.[0] ?? 0)
        if (String(key.value).startsWith('\u00a0') && key.type === 'PLAIN')
          throw invalid(NO_BREAK_SPACE, key.range?.[0] ?? 0)
        if (seen.has(key.value)) throw invalid('a key is repeated', key.range?.[0] ?? 0)
        seen.add(key.value)
      }
    },
  })
}

function deeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false
  return levels === 0 || Object.values(value).some((item) => deeperThan(levels - 1, item))
}

function tooDeep(what: string): Failure {
  return new Failure(`${what} is nested more than ${MAX_DEPTH} levels deep, which is the limit.`)
}
