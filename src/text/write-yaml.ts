import { type ScalarTag, stringify, type Tags } from 'yaml'
import { isMap, writeJson } from './json.ts'
import { plainValue } from './yaml-scalars.ts'

// What kubectl or a YAML 1.1 parser would read as a date, a number or a merge.
const LOOKALIKE =
  /^(?:[-+]?\.(?:inf|nan)|<<|=|\d{4}-\d\d?-\d\d?(?:[Tt ].*)?|[-+]?[\d_]+(?::\d\d?)+[\d._]*)$/i
// YAML parsers refuse these, or take them for line breaks.
const UNPRINTABLE = /[^\t\n\x20-\x7e\xa0-\u2027\u202a-\ufefe\uff00-\ufffd]/
const PLAIN_IN_FLOW = /^[\w/(](?:[\w/().=@+<>;%'*-]|:(?=[\w/])| (?=[\w/(]))*$/

function readsAsText(text: string): boolean {
  return plainValue(text) === text && !LOOKALIKE.test(text)
}

// Block scalars that begin with white space don't survive every parser.
const quotedText: ScalarTag = {
  tag: 'tag:yaml.org,2002:str',
  default: true,
  identify: (value) =>
    typeof value === 'string' &&
    (!readsAsText(value) || UNPRINTABLE.test(value) || /^\s|\n[ \t]+\n*$/.test(value)),
  resolve: (text) => text,
  stringify: ({ value }) => writeJson(value),
}

function withQuotedText(tags: Tags): Tags {
  return [quotedText, ...tags]
}

/** Block YAML that kubectl reads back to the same value. */
export function writeYaml(value: unknown): string {
  return stringify(value, {
    customTags: withQuotedText,
    lineWidth: 0,
    indentSeq: false,
    aliasDuplicateObjects: false,
    blockQuote: 'literal',
  }).slice(0, -1)
}

/** A value on one line, in flow style: a row of a list. */
export function writeRow(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(writeRow).join(', ')}]`
  if (isMap(value)) {
    const fields = Object.entries(value).filter(([, field]) => field !== undefined)
    return `{${fields.map(([key, field]) => `${writeRow(key)}: ${writeRow(field)}`).join(', ')}}`
  }
  if (typeof value === 'string' && PLAIN_IN_FLOW.test(value) && readsAsText(value)) return value
  return writeJson(value ?? null)
}
