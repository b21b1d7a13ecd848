import { fileURLToPath } from 'node:url'
import { execa } from 'execa'
import { type Home, makeHome } from './home.ts'

export const cliPath = fileURLToPath(new URL('../../dist/cli.js', import.meta.url))

export interface Launch {
  home?: Home
  /** Added to the home's environment. Undefined takes a variable away. */
  env?: Record<string, string | undefined>
}

/** Runs the built CLI. It never rejects: look at `exitCode`, `stdout` and `stderr`. */
export function lumovi(args: string[], options: Launch & { input?: string | Uint8Array } = {}) {
  const { home = makeHome(), env, input = '' } = options
  return execa(process.execPath, [cliPath, ...args], {
    env: { ...home.env, ...env },
    extendEnv: false,
    reject: false,
    input,
  })
}
