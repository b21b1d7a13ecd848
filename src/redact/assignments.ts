import { ENDING, isCredential, isCredentialName } from './credential-names.ts'
import { HIDDEN } from './secrets.ts'

// It begins at the name's ending and looks back for the rest, which keeps a long text quick.
const NAME = String.raw`(?:${ENDING})(?<=(?:(?<opening>^[ \t-]{0,80})|)(?<![\w.-])(?<name>[\w.-]{1,80}))`
const COLOUR = String.raw`(?:\x1b\[[\d;]{0,12}m)?`
const JOINT = [
  String.raw`${COLOUR}\\?["']?[ \t]{0,20}(?:=>|:=|[:=])[ \t]{0,20}${COLOUR}`,
  // A flag, Redis's settings, a Dockerfile, and SQL's `PASSWORD 'x'`.
  String.raw`(?<=--[\w-]{1,80}|^requirepass|^ENV \w{1,80}) (?!-)|(?<=(?:with|encrypted|login) password) (?=')`,
  // XML, as an element or as a property.
  String.raw`(?<=<[\w.-]{1,80})>(?=[^<\n]{1,200}</)|" value=`,
].join('|')
const ASSIGNMENT = new RegExp(`${NAME}(?<joint>${JOINT})`, 'gim')

const QUOTED =
  /\\"(?<inner>[^"\n]*?)\\"|"(?<double>[^"\\\n]*(?:\\.[^"\\\n]*)*)"|'(?<single>[^'\n]*)'/y
// Up to a space, a closing quote or bracket, or the next `key=` of a URL or a connection string.
const WORD = /(?:(?![&;,][\w ]{1,40}=|[)\]},](?:\s|$)|'\W|<\/)[^\s"])+/y
const REST_OF_LINE = /[^\r\n]*/y
// How an error goes on after a name, as in "DB_PASSWORD: unbound variable".
const COMPLAINT =
  /(?:invalid|required|unsupported|forbidden|expected|unexpected|missing|empty|unbound|parameter|permission|no|not|must|is|can't|cannot|could|couldn't|unable|failed|error|admission)[ :]|open \/|context (?:deadline|canceled)|secrets? "/iy
const PLAIN_WORD = /(?:[A-Za-z][a-z]*|\d{3}):?(?![^\s"])/y
const PORT = /\d{2,5}(?![^\s"/:,])/y

/** A text without the values in `DB_PASSWORD=x`, `"apiKey": "x"` or `--token x`. */
export function hideAssignments(text: string): string {
  let shown = ''
  let from = 0
  for (const match of text.matchAll(ASSIGNMENT)) {
    const { opening, name = '', joint = '' } = match.groups ?? {}
    if (match.index < from || !isCredentialName(name) || isOtherText(match)) continue
    const { start, value } = valueAt(text, match.index + match[0].length, joint, opening)
    if (!isCredential(name, value)) continue
    shown += text.slice(from, start) + HIDDEN
    from = start + value.length
  }
  return shown + text.slice(from)
}

/** A colon also joins an address, or a sentence, which is often the evidence. */
function isOtherText({ 0: found, input, index, groups = {} }: RegExpExecArray): boolean {
  const { opening, name = '', joint } = groups
  const end = index + found.length
  const goesOnWith = (pattern: RegExp): boolean =>
    Object.assign(pattern, { lastIndex: end }).test(input)
  // The image `acme/reset-password:1.4`, or the host `auth-token:8080`.
  if (joint === ':')
    return input[end - name.length - 2] === '/' || (name.includes('-') && goesOnWith(PORT))
  // The kubelet's `failed for volume "api-token" : secret "api" not found`.
  if (joint === '" : ') return goesOnWith(COMPLAINT)
  if (joint !== ': ') return false
  // "invalid token: signature mismatch", and Go's "--- PASS: TestLogin".
  const isNoun = opening === undefined && /^(?:token|credentials?)$/i.test(name)
  return name === 'PASS' || goesOnWith(COMPLAINT) || (isNoun && goesOnWith(PLAIN_WORD))
}

/** `opening` is what stands before the name, if that opens its line. */
function valueAt(
  text: string,
  start: number,
  joint: string,
  opening: string | undefined,
): { start: number; value: string } {
  const at = (pattern: RegExp): RegExpExecArray | null =>
    Object.assign(pattern, { lastIndex: start }).exec(text)
  const { inner, double, single } = at(QUOTED)?.groups ?? {}
  const quoted = inner ?? double ?? single
  if (quoted !== undefined) return { start: start + (inner === undefined ? 1 : 2), value: quoted }

  // In a line of YAML or INI, a value may hold spaces, or be the indented lines below.
  const isSetting = opening !== undefined && joint.endsWith(' ')
  if (!isSetting) return { start, value: at(WORD)?.[0] ?? '' }
  const block = new RegExp(
    String.raw`[|>][-+]?(?:\r?\n[ \t]{${opening.length + 1},}[^\r\n]*)+`,
    'y',
  )
  return { start, value: (at(block) ?? at(REST_OF_LINE))?.[0] ?? '' }
}
