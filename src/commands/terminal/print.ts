import { Option } from 'clipanion'
import picocolors from 'picocolors'
import { escapeForTerminal } from '../../redact/terminal.ts'
import { Failure } from '../../text/failure.ts'

export const colors = picocolors.createColors(
  Boolean(process.stdout.isTTY && picocolors.isColorSupported),
)

/** Prints lines as they are: escape what comes from outside first. */
export function print(...lines: string[]): void {
  process.stdout.write(`${lines.join('\n')}\n`)
}

export function outputOption(): string | undefined {
  return Option.String('-o,--output', { description: '`json`, for scripts' })
}

export function isJson(output: string | undefined): boolean {
  if (output === undefined || output === 'json') return output === 'json'
  throw new Failure(`Lumovi has no output format "${output}". Use -o json, or leave -o out.`)
}

/** JSON's own escapes keep the data exact, and a terminal safe. */
export function printJson(data: unknown): void {
  const escapeUnits = (text: string): string =>
    text.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
  print(
    JSON.stringify(data, null, 2).replace(/[^\n -~]/gu, (char) =>
      escapeForTerminal(char) === char ? char : escapeUnits(char),
    ),
  )
}

/** Whether a person can be asked. */
export function hasTerminal(): boolean {
  return Boolean(process.stdin.isTTY && process.stdout.isTTY)
}
