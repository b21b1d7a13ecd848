const WORD = 'pass(?:words?|wd|phrase)?|pwd?|secret|token|key(?:s|_base|-data)?|credentials?'
/** Says which of several it is, or how it is encoded: `DB_PASSWORD_PROD`, `API_KEY_2`. */
const VARIANT =
  '[_.-]?(?:\\d{1,2}|prod(?:uction)?|staging|dev|test|old|new|admin|root|ro|rw|readonly|b64|base64|pem|value)'
/** How the name of a credential can end. Few names do, so this is looked for first. */
export const ENDING = `(?:${WORD})(?:${VARIANT})?`
const HAS_ENDING = new RegExp(`(?<word>${WORD})(?:${VARIANT})?$`, 'i')

// Each is matched against the end of a name in snake case. TOKEN_TTL is only about a credential.
const NAMES = [
  /pass(?:words?|wd|phrase)$|(?:^|(?<!old)_)pwd$|(?:_|bind|root)pw$/,
  /(?:^|_|db|require|store|key)(?<!proxy_)pass$/,
  /token$|(?:^|_)credentials?$/,
  /(?:client|api|app|jwt|session|signing|shared|webhook|auth|cookie|consumer|access|hmac)_?secret$/,
  /(?:api|private|secret|access|encryption|signing|master|license|account|app|ssh)_?key(?:_base)?$|api_?keys$/,
  /client_key_data$/,
]

// These say whether there is a credential, or where, and not what it is.
const NOT_VALUES = [
  /^(?:|true|false|yes|no|on|off|[01]|enabled|disabled|null|none|\*+|:|\(hidden.{0,200})$/i,
  /^(?:\$\(\w+(?:\)| .{0,200}\))?|\$\{[\w.]+\}?|\$[A-Z_]+|\$?\{\{.{0,200})$/,
  /^(?:\/[a-z\d_.-]{1,80}){2,20}$/,
]

/** Whether a variable, key or flag of this name, with this value, is evidently a credential. */
export function isCredential(name: string, value: string): boolean {
  // A shell's directory, and not the `Pwd=` of a connection string.
  if (/^pwd$/i.test(name) && value.startsWith('/')) return false
  return isCredentialName(name) && !NOT_VALUES.some((pattern) => pattern.test(value))
}

export function isCredentialName(whole: string): boolean {
  const ending = HAS_ENDING.exec(whole)
  if (!ending) return false
  const name = whole.slice(0, ending.index) + ending.groups?.['word']
  // These name a Secret, or count a model's tokens.
  if (/\/auth-secret$|(?:^|_)(?:PULL|TLS|EXISTING)_SECRET$|^MAX_TOKEN$/.test(name)) return false
  // In camel case, like `tlsSecret`, it names a Secret. In a variable, it is the secret.
  if (/^(?:[A-Z\d_]+_)?SECRET$/.test(name)) return true
  const snake = name.replace(/(?<=[a-z\d])(?=[A-Z])|[.-]/g, '_').toLowerCase()
  return NAMES.some((pattern) => pattern.test(snake))
}
