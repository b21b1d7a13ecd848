import { isMap, mapValues } from '../text/json.ts'
import { HIDDEN, hideSecretValues, isSecret } from './secrets.ts'

const ENDING = 'pass(?:word|wd|phrase)?|pwd|secret|token|key(?:_base)?|credentials?'
const COULD_BE_NAMED = new RegExp(`(?:${ENDING})$`, 'i')
// Matched against a name in snake case. A name that goes on, like TOKEN_TTL, is about a credential.
const CREDENTIAL_NAME =
  /(?:pass(?:word|wd|phrase)|(?:^|_)(?<!proxy_)pass|_pwd|token|(?:^|_)credentials?|(?:client|api|app|jwt|session|signing|shared|webhook|auth|cookie|consumer|access)_?secret|(?:api|private|secret|access|encryption|signing|master|license|account)_?key(?:_base)?)$/
// Switches, references and templates say where a credential is, not what it is.
const NOT_A_VALUE =
  /^(?:|true|false|yes|no|null|none|[|>][-+]?|\$\(\w+\)|\$\{\w+\}|\$[A-Z_]+|\{\{.*|\(hidden.*|\*+)$/i

const ASSIGNMENT = new RegExp(
  `(${ENDING})(?<=([\\w.-]{1,80}))(\\\\?["']?[ \\t]{0,20}(?:=>|[:=])[ \\t]{0,20}|(?<=--[\\w-]{1,80}) (?!-))` +
    `(\\\\"[^"\\n]*?\\\\"|"[^"\\\\\\n]*(?:\\\\.[^"\\\\\\n]*)*"|'[^'\\n]*'|(?:(?![&;,][\\w ]{1,40}=)[^\\s"'])+)`,
  'gi',
)
// An environment variable as Kubernetes writes it, inside a text of YAML or JSON.
const VARIABLE =
  /(\bname\\?"?: ?\\?"?([\w.-]{1,80})\\?"?,?[\s+-]{0,60}\\?"?value\\?"?: ?\\?"?)(?:[^"\\\n]|\\[^"])+/gi
const URL_PASSWORD = /(:\/\/[^\s:/@"']{0,200}:)(?!\$[({])[^\s/"']{1,500}@/g
const DSN_PASSWORD = /(?<=\w:)[^\s:/"']{1,200}(?=@(?:tcp|unix)\()/g
const AUTHORIZATION =
  /(\bauthorization\W{1,6}(?:Bearer|Basic|token) |\bBearer (?=[\w.~+/-]{20}))[\w.~+/=-]+/gi
const PRIVATE_KEY =
  /-----BEGIN [A-Z ]{0,30}PRIVATE KEY[^]*?(?:-----END [A-Z ]{0,30}PRIVATE KEY[A-Z ]*-----|$)/g
const COULD_HOLD_ONE = /pass|pwd|secret|token|key|credential|@|bearer|authorization/i

export function isCredentialName(name: string): boolean {
  if (!COULD_BE_NAMED.test(name)) return false
  // In camel case, like `tlsSecret`, it names a Secret. In a variable, it is the secret.
  if (/^(?:[A-Z\d_]+_)?SECRET$/.test(name)) return true
  return CREDENTIAL_NAME.test(name.replace(/(?<=[a-z\d])(?=[A-Z])|[.-]/g, '_').toLowerCase())
}

/** A text without evident credentials: named values, passwords in URLs, and private keys. */
export function hideCredentials(text: string): string {
  if (!COULD_HOLD_ONE.test(text)) return text
  const rest = text
    .replace(PRIVATE_KEY, HIDDEN)
    .replace(VARIABLE, (whole, start: string, name: string) =>
      isCredentialName(name) ? start + HIDDEN : whole,
    )
    .replace(URL_PASSWORD, `$1${HIDDEN}@`)
    .replace(AUTHORIZATION, `$1${HIDDEN}`)
  return hideAssignments(/@(?:tcp|unix)\(/.test(rest) ? rest.replace(DSN_PASSWORD, HIDDEN) : rest)
}

function hideAssignments(text: string): string {
  const assignment = new RegExp(ASSIGNMENT)
  let shown = ''
  let from = 0
  for (let match = assignment.exec(text); match; match = assignment.exec(text)) {
    const [, ending = '', name = '', joint = '', written = ''] = match
    const start = match.index + ending.length + joint.length
    const quote = /^\\?["']/.exec(written)?.[0] ?? ''
    const value = quote
      ? written.slice(quote.length, -quote.length)
      : written.replace(/[)\]},]$/, '')
    const opensLine = /(?:^|\n)[ \t-]*$/.test(
      text.slice(Math.max(0, match.index - 120), match.index + ending.length - name.length),
    )
    // "invalid token: signature mismatch" is a sentence, and often the evidence.
    const isProse =
      joint === ': ' &&
      !quote &&
      !opensLine &&
      /^(?:token|credentials?)$/i.test(name) &&
      /^(?:[A-Za-z][a-z]*|\d{3}):?$/.test(value)

    if (isCredentialName(name) && !NOT_A_VALUE.test(value) && !isProse) {
      shown += text.slice(from, start + quote.length) + HIDDEN
      from = start + quote.length + value.length
    } else {
      assignment.lastIndex = start
    }
  }
  return shown + text.slice(from)
}

/** The same for data, where a key, a variable's name or a flag can name the credential. */
export function hideCredentialsIn(data: unknown, name?: unknown): unknown {
  if (typeof data === 'string') {
    const isNamed = typeof name === 'string' && isCredentialName(name) && !NOT_A_VALUE.test(data)
    return isNamed ? HIDDEN : hideCredentials(data)
  }
  if (Array.isArray(data)) {
    return data.map((item: unknown, index) => {
      const before: unknown = data[index - 1]
      const followsFlag =
        typeof before === 'string' && /^--[\w-]+$/.test(before) && !String(item).startsWith('--')
      return hideCredentialsIn(item, followsFlag ? before : undefined)
    })
  }
  if (!isMap(data)) return data
  // Some custom resources carry a whole Secret inside them.
  const map = isSecret(data) ? hideSecretValues(data, []) : data
  return mapValues(map, (value, key) =>
    hideCredentialsIn(value, key === 'value' ? map['name'] : key),
  )
}
