import { existsSync, readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import { findProgram, type Launch } from './launch.ts'

/** An assistant as it is installed: where it keeps its servers, and in what form. */
export interface App {
  id: string
  name: string
  program?: string
  file: string
  /** The key in the file that holds its servers. */
  section: string
  /** What its entry holds besides the launch. opencode's `local` is also shaped differently. */
  type?: 'stdio' | 'local'
  /** The arguments with which its program adds a server, given the file's text. */
  add?(launch: Launch, text: string): string[] | undefined
  /** It runs on Windows and reaches into WSL. Its file isn't ours to find from here. */
  isOnWindows?: boolean
}

export function knownApps(): App[] {
  const home = homedir()
  const folder = (variable: string, usual: string): string =>
    resolve(process.env[variable] || join(home, usual))
  const isMac = process.platform === 'darwin'
  const config = folder('XDG_CONFIG_HOME', '.config')
  const appData = isMac ? join(home, 'Library/Application Support') : config
  const vscode = firstPresent(
    join(appData, 'Code/User'),
    join(home, '.vscode-server/data/User'),
    join(appData, 'Code - Insiders/User'),
  )

  return [
    {
      id: 'claude-code',
      name: 'Claude Code',
      program: 'claude',
      file: join(folder('CLAUDE_CONFIG_DIR', ''), '.claude.json'),
      section: 'mcpServers',
      type: 'stdio',
      add: (launch) => ['mcp', 'add', '--scope', 'user', 'lumovi', ...words(launch)],
    },
    {
      id: 'claude-desktop',
      name: 'Claude Desktop',
      file: join(appData, 'Claude/claude_desktop_config.json'),
      section: 'mcpServers',
      isOnWindows: Boolean(process.env['WSL_DISTRO_NAME']),
    },
    {
      id: 'cursor',
      name: 'Cursor',
      program: 'cursor',
      file: join(home, '.cursor/mcp.json'),
      section: 'mcpServers',
      type: 'stdio',
    },
    {
      id: 'vscode',
      name: 'VS Code',
      program: 'code',
      file: join(vscode, 'mcp.json'),
      section: 'servers',
      type: 'stdio',
    },
    {
      id: 'codex',
      name: 'Codex',
      program: 'codex',
      file: join(folder('CODEX_HOME', '.codex'), 'config.toml'),
      section: 'mcp_servers',
      add: (launch) => ['mcp', 'add', 'lumovi', ...words(launch)],
    },
    {
      id: 'gemini',
      name: 'Gemini CLI',
      program: 'gemini',
      file: join(folder('GEMINI_CLI_HOME', ''), '.gemini/settings.json'),
      section: 'mcpServers',
      // Its command saves other servers' `$VARIABLES` as their values, which may be secrets.
      add: ({ command, args, env }, text) =>
        text.includes('$')
          ? undefined
          : ['mcp', 'add', '--scope', 'user', ...envFlags(env), 'lumovi', command, ...args],
    },
    {
      id: 'zed',
      name: 'Zed',
      program: 'zed',
      file: join(isMac ? join(home, '.config') : config, 'zed/settings.json'),
      section: 'context_servers',
    },
    {
      id: 'opencode',
      name: 'opencode',
      program: 'opencode',
      // Looked up each time: its own command may make either file.
      get file() {
        const json = join(config, 'opencode/opencode.json')
        const jsonc = `${json}c`
        return [jsonc, json].find(namesLumovi) ?? firstPresent(json, jsonc)
      },
      section: 'mcp',
      type: 'local',
      add: (launch) => ['mcp', 'add', 'lumovi', ...words(launch)],
    },
  ]
}

export function isInstalled({ program, file }: App): boolean {
  const hasOwnFolder = dirname(file) !== resolve(homedir()) && existsSync(dirname(file))
  return hasOwnFolder || existsSync(file) || Boolean(program && findProgram(program))
}

function firstPresent(usual: string, ...others: string[]): string {
  return [usual, ...others].find(existsSync) ?? usual
}

function namesLumovi(file: string): boolean {
  try {
    return /"lumovi"\s*:/.test(readFileSync(file, 'utf8'))
  } catch {
    return false
  }
}

function words({ command, args, env }: Launch): string[] {
  return [...envFlags(env), '--', command, ...args]
}

function envFlags(env: Launch['env']): string[] {
  return Object.entries(env).flatMap(([name, value]) => ['--env', `${name}=${value}`])
}
