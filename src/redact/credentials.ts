import { isMap, mapValues } from '../text/json.ts'
import { hideAssignments } from './assignments.ts'
import { isCredential } from './credential-names.ts'
import { HIDDEN, hideSecretValues, isSecret } from './secrets.ts'

const COULD_HOLD_ONE = /pass|pwd|secret|token|key|credential|@|bearer|authorization/i
const PRIVATE_KEY =
  /-----BEGIN [A-Z ]{0,30}PRIVATE KEY[^]*?(?:-----END [A-Z ]{0,30}PRIVATE KEY[A-Z ]*-----|$)/g
// An environment variable as Kubernetes writes it, inside a text of YAML or JSON.
const VARIABLE =
  /(\bname\\?"?: ?\\?"?([\w.-]{1,80})\\?"?,?[\s+-]{0,60}\\?"?value\\?"?: ?\\?"?)((?:[^"\\\n]|\\[^"])+)/gi
const URL_PASSWORD = /(?<=:\/\/[^\s:/@"']{0,200}:)(?!\$[({])[^\s/"']{1,500}(?=@)/g
// Go's MySQL driver writes `user:password@tcp(host)`.
const DSN_PASSWORD = /(?<=\w:)[^\s:/"']{1,200}(?=@(?:tcp|unix)\()/g
const AUTHORIZATION =
  /(\bauthorization\W{1,6}(?:Bearer|Basic|token) |\bBearer (?=[\w.~+/-]{20}))[\w.~+/=-]+/gi

/** A text without evident credentials: named values, passwords in URLs, and private keys. */
export function hideCredentials(text: string): string {
  if (!COULD_HOLD_ONE.test(text)) return text
  const rest = text
    .replace(PRIVATE_KEY, HIDDEN)
    .replace(VARIABLE, (whole, start: string, name: string, value: string) =>
      isCredential(name, value) ? start + HIDDEN : whole,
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
  return mapValues(map, (value, key) =>
    hideCredentialsIn(value, key === 'value' ? map['name'] : key),
  )
}

function flagBefore(args: unknown[], index: number): string | undefined {
  const [before, item] = [args[index - 1], args[index]]
  const isValue = typeof item === 'string' && !item.startsWith('--')
  return isValue && typeof before === 'string' && /^--[\w-]+$/.test(before) ? before : undefined
}
