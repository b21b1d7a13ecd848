import { homedir } from 'node:os'
import { isDeepStrictEqual } from 'node:util'
import { execa } from 'execa'
import type { App } from './apps.ts'
import { type Config, entryOf, isOverHttp, launchOf, readConfig, writeEntry } from './config.ts'
import { formatOf } from './formats.ts'
import { findProgram, type Launch, renewed } from './launch.ts'

export type Addition = 'added' | 'updated' | 'unchanged' | 'over HTTP'

const OWN_COMMAND_MS = 30_000

/** Puts Lumovi in an assistant's config. If it throws, the file is left as it was. */
export async function addLumovi(app: App, here: Launch): Promise<Addition> {
  const before = readConfig(app)
  if (before.entry && isOverHttp(before.entry)) return 'over HTTP'
  const old = before.entry && launchOf(app, before.entry)
  const launch = old ? renewed(old, here) : here
  if (isDeepStrictEqual(old, launch)) return 'unchanged'

  // Assistants' own commands replace an entry whole, or refuse to: they serve the first time only.
  if (!before.entry) await runOwnCommand(app, launch, before)

  // What is in the file decides: an old version may lack the command, and Gemini's cuts values at "=".
  const config = readConfig(app)
  if (!config.entry || !isDeepStrictEqual(launchOf(app, config.entry), launch)) {
    writeEntry(app, config, { ...config.entry, ...entryOf(app, launch) })
  }
  return before.entry ? 'updated' : 'added'
}

async function runOwnCommand(app: App, launch: Launch, { text }: Config): Promise<void> {
  const program = app.program && findProgram(app.program)
  const args = app.add?.(launch, text)
  if (!program || !args) return
  await execa(program, args, {
    cwd: homedir(),
    stdio: 'ignore',
    timeout: OWN_COMMAND_MS,
    reject: false,
  })
}

/** What a person would paste into the assistant's file. */
export function snippetFor(app: App, launch: Launch): string {
  const entry = entryOf(app, app.isOnWindows ? throughWsl(launch) : launch)
  return formatOf(app.file).withEntry('', app.section, entry).trim()
}

function throughWsl({ command, args, env }: Launch): Launch {
  const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`)
  const inDistribution = ['--distribution', env['WSL_DISTRO_NAME'] ?? '', '--exec', '/usr/bin/env']
  return { command: 'wsl.exe', args: [...inDistribution, ...variables, command, ...args], env: {} }
}
