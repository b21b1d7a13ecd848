/** How the name of a credential can end. Few names do, so this is looked for first. */
export const ENDING = 'pass(?:word|wd|phrase)?|pwd|secret|token|key(?:_base)?|credentials?'
const HAS_ENDING = new RegExp(`(?:${ENDING})$`, 'i')

// Each is matched against the end of a name in snake case. TOKEN_TTL is only about a credential.
const NAMES = [
  /pass(?:word|wd|phrase)$|_pwd$|(?:^|_)(?<!proxy_)pass$/,
  /token$|(?:^|_)credentials?$/,
  /(?:client|api|app|jwt|session|signing|shared|webhook|auth|cookie|consumer|access)_?secret$/,
  /(?:api|private|secret|access|encryption|signing|master|license|account)_?key(?:_base)?$/,
]

// Switches, references and templates say where a credential is, not what it is.
const NOT_A_VALUE =
  /^(?:|true|false|yes|no|null|none|\$\(\w+\)?|\$\{\w+\}?|\$[A-Z_]+|\{\{.{0,200}|\(hidden.{0,200}|\*+)$/i

/** Whether a variable, key or flag of this name, with this value, is evidently a credential. */
export function isCredential(name: string, value: string): boolean {
  return isCredentialName(name) && !NOT_A_VALUE.test(value)
}

export function isCredentialName(name: string): boolean {
  if (!HAS_ENDING.test(name)) return false
  // In camel case, like `tlsSecret`, it names a Secret. In a variable, it is the secret.
  if (/^(?:[A-Z\d_]+_)?SECRET$/.test(name)) return true
  const snake = name.replace(/(?<=[a-z\d])(?=[A-Z])|[.-]/g, '_').toLowerCase()
  return NAMES.some((pattern) => pattern.test(snake))
}
