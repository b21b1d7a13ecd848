import * as jsonc from 'jsonc-parser'
import * as toml from 'smol-toml'
import { Failure } from '../text/failure.ts'
import { isMap, type JsonMap, valueAt } from '../text/json.ts'

/** A config file's language. An edit leaves the rest of the text as it is, comments included. */
export interface Format {
  parse(text: string): unknown
  withEntry(text: string, section: string, entry: JsonMap): string
}

export function formatOf(file: string): Format {
  return file.endsWith('.toml') ? TOML : JSON_WITH_COMMENTS
}

const JSON_WITH_COMMENTS: Format = {
  parse(text) {
    const errors: jsonc.ParseError[] = []
    const options = { allowTrailingComma: true, allowEmptyContent: true }
    const data: unknown = jsonc.parse(text, errors, options)
    if (!errors[0]) return data === undefined ? {} : data
    const cause = jsonc.printParseErrorCode(errors[0].error).replace(/\B[A-Z]/g, ' $&')
    const line = text.slice(0, errors[0].offset).split('\n').length
    throw new Failure(`it isn't valid JSON at line ${line} (${cause.toLowerCase()})`)
  },

  withEntry(text, section, entry) {
    const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  '
    const set = (source: string, path: string[], value: unknown): string =>
      jsonc.applyEdits(
        source,
        jsonc.modify(source, path, value, {
          formattingOptions: { insertSpaces: indent[0] === ' ', tabSize: indent.length },
          // At the end, it would come between the last line and that line's comment.
          getInsertionIndex: () => 0,
        }),
      )
    const servers = valueAt(this.parse(text), [section])
    const old = valueAt(servers, ['lumovi'])
    if (!isMap(servers)) return set(text.trim() ? text : '{}\n', [section], { lumovi: entry })
    if (!isMap(old)) return set(text, [section, 'lumovi'], entry)
    return Object.entries(entry)
      .filter(([key, value]) => JSON.stringify(old[key]) !== JSON.stringify(value))
      .reduce((source, [key, value]) => set(source, [section, 'lumovi', key], value), text)
  },
}

const TOML: Format = {
  parse(text) {
    try {
      return toml.parse(text, { integersAsBigInt: 'asNeeded' })
    } catch (error) {
      if (!(error instanceof toml.TomlError)) throw error
      throw new Failure(`it isn't valid TOML at line ${error.line}`)
    }
  },

  /** Lumovi's old tables go, except for their comment lines, and the new ones come last. */
  withEntry(text, section, entry) {
    const ours = new RegExp(`^\\s*\\[\\s*${section}\\s*\\.\\s*["']?lumovi["']?\\s*[.\\]]`)
    const others = text
      .split(/^(?=[ \t]*\[)/m)
      .map((table) => (ours.test(table) ? (table.match(/^[ \t]*#.*\r?\n?/gm) ?? []) : [table]))
    const newline = text.includes('\r\n') ? '\r\n' : '\n'
    const tables = toml.stringify({ [section]: { lumovi: entry } }).trim()
    const parts = [others.flat().join('').trimEnd(), tables.replaceAll('\n', newline)]
    return parts.filter(Boolean).join(newline + newline) + newline
  },
}
