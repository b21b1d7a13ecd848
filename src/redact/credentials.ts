import { isMap, type JsonMap, mapValues } from '../text/json.ts'
import { hideAssignments } from './assignments.ts'
import { ENDING, isCredential } from './credential-names.ts'
import { HIDDEN, hideSecretValues, isSecret } from './secrets.ts'

const COULD_HOLD_ONE = /pass|pw|secret|token|key|credential|@|bearer|authorization/i
const PRIVATE_KEY =
  /-----BEGIN [A-Z ]{0,30}PRIVATE KEY[^]*?(?:-----END [A-Z ]{0,30}PRIVATE KEY[A-Z ]*-----|$)/g
// An environment variable as Kubernetes writes it, inside a text of YAML or JSON.
const VARIABLE = new RegExp(
  String.raw`(\bname\\?["']?: ?\\?["']?([\w.-]{0,80}(?:${ENDING}))\\?["']?,?[\s+-]{0,60}\\?["']?value\\?["']?: ?\\?"?)((?:(?!\s?\}[,\]])[^"\\\n]|\\[^"]){1,10000})`,
  'gi',
)
// Tokens that say what they are: GitHub, GitLab, Slack, Stripe, Vault, and signed JSON web tokens.
const KNOWN_TOKEN =
  /(?<![\w-])(?:(?:gh[pousr]_|github_pat_|glpat-|xox[abpr]-|[rs]k_live_|hvs\.)[\w-]{20,}|eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{20,})|(?<=hooks\.slack\.com\/services\/)[\w/]{20,}/g
const URL_PASSWORD = /(?<=:\/\/[^\s:/@"']{0,200}:)(?!\$[({])[^\s/"']{1,500}(?=@)/g
// Go's MySQL driver writes `user:password@tcp(host)`.
const DSN_PASSWORD = /(?<=\w:)[^\s:/"']{1,200}(?=@(?:tcp|unix)\()/g
const AUTHORIZATION =
  /(\bauthorization\W{1,6}(?:Bearer|Basic|token) |\bBearer (?=[\w.~+/-]{20}))[\w.~+/=-]+/gi

/** A text without evident credentials: named values, passwords in URLs, and private keys. */
export function hideCredentials(whole: string): string {
  const text = whole.replace(KNOWN_TOKEN, HIDDEN)
  if (!COULD_HOLD_ONE.test(text)) return text
  const rest = text
    .replace(PRIVATE_KEY, HIDDEN)
    .replace(VARIABLE, (found, start: string, name: string, value: string) =>
      isCredential(name, value) ? start + HIDDEN : found,
    )
    .replace(AUTHORIZATION, `$1${HIDDEN}`)
  return hideAssignments(
    rest.includes('@') ? rest.replace(URL_PASSWORD, HIDDEN).replace(DSN_PASSWORD, HIDDEN) : rest,
  )
}

/** The same for data, where a key, a variable's name or a flag can name the credential. */
export function hideCredentialsIn(data: unknown, name?: unknown): unknown {
  if (typeof data === 'string' || typeof data === 'number') {
    if (typeof name === 'string' && isCredential(name, String(data))) return HIDDEN
    return typeof data === 'string' ? hideCredentials(data) : data
  }
  if (Array.isArray(data))
    return data.map((item, index) => hideCredentialsIn(item, flagBefore(data, index)))
  if (!isMap(data)) return data
  // Some custom resources carry a whole Secret inside them.
  const map = isSecret(data) ? hideSecretValues(data, []) : data
  return mapValues(map, (value, key) => hideCredentialsIn(value, nameOf(map, key)))
}

/** What a field's value goes by: its key, a variable's name, or the end of a JSON patch's path. */
function nameOf(map: JsonMap, key: string): unknown {
  // In an ExternalSecret, this names the key to fill.
  if (key === 'secretKey' && 'remoteRef' in map) return undefined
  if (key !== 'value') return key
  return 'op' in map ? String(map['path']).split('/').at(-1) : map['name']
}

function flagBefore(args: unknown[], index: number): string | undefined {
  const [before, item] = [args[index - 1], args[index]]
  const isValue = typeof item === 'string' && !item.startsWith('--')
  return isValue && typeof before === 'string' && /^--[\w-]+$/.test(before) ? before : undefined
}
