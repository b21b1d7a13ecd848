// Needs claude, gemini, opencode, codex and mcp-inspector on the PATH. None of them gets an account.
import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { stripVTControlCharacters } from 'node:util'
import { execa } from 'execa'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { cliPath, lumovi, makeHome, startHttp } from '../support/index.ts'

const home = makeHome()
const { HOME, PATH } = home.env
const QUIET = {
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  DISABLE_AUTOUPDATER: '1',
  DISABLE_TELEMETRY: '1',
  OPENCODE_DISABLE_AUTOUPDATE: '1',
  OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
  OPENCODE_DISABLE_MODELS_FETCH: '1',
}
const CONFIGS = {
  '.codex/config.toml': 'check_for_update_on_startup = false\n[analytics]\nenabled = false\n',
  '.gemini/settings.json': JSON.stringify({
    privacy: { usageStatisticsEnabled: false },
    general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
  }),
  // Gemini CLI starts servers only in a folder that the person trusts.
  '.gemini/trustedFolders.json': JSON.stringify({ [HOME]: 'TRUST_FOLDER' }),
}
for (const [file, text] of Object.entries(CONFIGS)) {
  mkdirSync(dirname(join(HOME, file)), { recursive: true })
  writeFileSync(join(HOME, file), text)
}

async function run(program: string, ...args: string[]): Promise<string> {
  const env = { HOME, PATH, ...QUIET }
  const options = { cwd: HOME, env, extendEnv: false, stdin: 'ignore', timeout: 90_000 } as const
  return stripVTControlCharacters((await execa(program, args, { ...options, all: true })).all)
}

test('setup adds Lumovi to the four once, and doctor finds that each reads the cluster', async () => {
  const args = ['setup', 'claude-code', 'gemini', 'opencode', 'codex']
  assert.is((await lumovi(args, { home, env: QUIET })).stdout.match(/added to/g)?.length, 4)
  assert.is((await lumovi(args, { home, env: QUIET })).stdout.match(/already set/g)?.length, 4)
  assert.is((await lumovi(['doctor'], { home })).stdout.match(/command reads demo/g)?.length, 4)
})

for (const program of ['claude', 'gemini', 'opencode']) {
  test(`${program} reports Lumovi as connected`, async () => {
    assert.match(await run(program, 'mcp', 'list'), /lumovi.*(?<!not) connected$/im)
  })
}

test('codex lists Lumovi', async () => {
  assert.match(await run('codex', 'mcp', 'list'), /lumovi .*cli\.js mcp .*enabled/)
})

test('the MCP inspector lists and calls the tools, on stdio and over HTTP', async () => {
  const server = await startHttp({ home })
  const variables = Object.entries(home.env).flatMap(([name, value]) => ['-e', `${name}=${value}`])
  for (const target of [
    [process.execPath, cliPath, 'mcp', ...variables],
    [server.url, '--header', `Authorization: Bearer ${server.token()}`],
  ]) {
    const inspect = (...args: string[]) => run('mcp-inspector', '--cli', ...target, ...args)
    assert.match(await inspect('--method', 'tools/list'), '"wait_for_change"')
    const call = ['--method', 'tools/call', '--tool-name', 'list_resources']
    assert.match(await inspect(...call, '--tool-arg', 'cluster=demo', 'kind=ns'), 'kube-system')
  }
})

test.run()
