import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import {
  account,
  cliPath,
  type Home,
  lumovi,
  makeHome,
  openTerminal,
  startRelay,
} from '../support/index.ts'

async function doctor(home: Home, args: string[] = [], env = {}) {
  const { stdout, exitCode } = await lumovi(['doctor', '-o', 'json', ...args], { home, env })
  const lines = JSON.parse(stdout).map(
    ({ check, status, detail, cure }) => `${status} ${check}: ${detail} → ${cure}`,
  )
  assert.not.match(stdout, 'Run `lumovi doctor` in a terminal')
  return { report: lines.join('\n'), exitCode }
}

function configure(home: Home, folder: string, file: string, entry: object) {
  mkdirSync(join(home.env.HOME, folder))
  writeFileSync(
    join(home.env.HOME, folder, file),
    JSON.stringify({ mcpServers: { lumovi: entry } }),
  )
}

test('after setup, the checklist passes and the assistant really reads the cluster', async () => {
  const home = makeHome()
  await lumovi(['setup', 'cursor', 'zed'], { home })
  const terminal = openTerminal(process.execPath, [cliPath, 'doctor'], { env: home.env })
  assert.is((await terminal.exited).exitCode, 0, terminal.text())
  await terminal.sees('✔ Access to demo This account may read and change')
  await terminal.sees('✔ Cursor Its command reads demo. ✔ Zed Its command reads demo.')

  await lumovi(['off'], { home })
  const { stdout } = await lumovi(['doctor'], { home })
  assert.match(stdout, '– Cursor  Its command starts. There was no cluster to try it on')
  // The tests may be run with an old kubectl, which earns a warning of its own.
  const warnings = stdout.includes('more than one minor version away') ? '2 warnings' : '1 warning'
  assert.match(stdout, `Nothing is broken, but see ${warnings} above.`)
})

test('no kubectl, no kubeconfig and broken settings each get their cause and cure', async () => {
  for (const [home, env, expected] of [
    [
      makeHome(),
      { LUMOVI_KUBECTL: undefined, PATH: '/none' },
      /kubectl: .*PATH. → Install kubectl/,
    ],
    [makeHome(), { KUBECONFIG: undefined }, /Kubeconfig: .*\.kube\/config. → Get one/],
    [makeHome({ settings: '\nreads: fast' }), {}, /Settings: .*line 2: reads should .* → Mend/],
  ] as const) {
    const { report, exitCode } = await doctor(home, [], env)
    assert.match(report, expected)
    assert.is(report.match(/^failed /gm).length, 1, report)
    assert.is(exitCode, 1)
  }
})

test('--all tells what is wrong with each cluster, and without it only one is checked', async () => {
  const [down, old] = await Promise.all([startRelay(), startRelay()])
  down.close()
  old.answer(/GET \/version/, 200, { major: '1', minor: '20', gitVersion: 'v1.20.0' })
  const exec = { apiVersion: 'client.authentication.k8s.io/v1beta1', command: 'no-such-login' }
  const rules = [{ apiGroups: [''], resources: ['pods'], verbs: ['list'] }]
  const home = makeHome({
    contexts: {
      demo: {},
      down: { server: down.server },
      old: { server: old.server },
      plugin: { user: { exec } },
      refusing: {
        user: { exec: { ...exec, command: 'sh', args: ['-c', 'echo SSO ended >&2; exit 1'] } },
      },
      expired: { token: 'expired' },
      anonymous: { user: {} },
      narrow: { token: (await account(rules, 'default')).token },
      nobody: { token: (await account()).token },
    },
  })
  const { report, exitCode } = await doctor(home, ['--all'])
  assert.is(exitCode, 1)
  for (const expected of [
    /^ok Access to demo/m,
    /^failed Cluster down: .*refused.* → Check that the cluster is running/m,
    /^warning Cluster old: .*more than one minor.* → Install kubectl 1.20/m,
    /^failed Cluster plugin: .*can't run no-such-login.* → Install no-such-login/m,
    /^failed Cluster refusing: .*SSO ended.* → Log in again/m,
    /^failed Cluster expired: .*may have expired. → Log in again/m,
    /^failed Cluster anonymous: .*no credentials.* → Log in/m,
    /^warning Access to narrow: .*may not list deployments, list events.* → .*admin/m,
    /^failed Access to nobody: .*may not list pods/m,
  ]) {
    assert.match(report, expected, `${expected}\n${report}`)
  }
  assert.is((await doctor(home)).exitCode, 0)
  assert.match((await doctor(home, ['--context', 'dmeo'])).report, /^failed Cluster: .*"dmeo"/m)
})

test('an assistant with a deleted path or a lost KUBECONFIG fails, until setup runs again', async () => {
  const home = makeHome()
  const { PATH, LUMOVI_KUBECTL } = home.env
  const command = process.execPath
  configure(home, '.cursor', 'mcp.json', { command, args: ['/gone/cli.js', 'mcp'] })
  const env = { PATH, LUMOVI_KUBECTL }
  configure(home, '.gemini', 'settings.json', { command, args: [cliPath, 'mcp'], env })
  configure(home, 'claude', '.claude.json', { command: 'no-such-lumovi', args: ['mcp'] })
  const moved = { CLAUDE_CONFIG_DIR: join(home.env.HOME, 'claude') }

  const { report, exitCode } = await doctor(home, [], moved)
  assert.match(report, /^failed Cursor: .*\/gone\/cli.js.* → Run `lumovi setup cursor`/m)
  assert.match(report, /^failed Gemini CLI: .*can't read demo.* → Run `lumovi setup gemini`/m)
  assert.match(report, /^failed Claude Code: .*no-such-lumovi.* → Run `lumovi setup claude-code`/m)
  assert.is(exitCode, 1)

  await lumovi(['setup', 'cursor', 'gemini', 'claude-code'], { home, env: moved })
  assert.is((await doctor(home, [], moved)).exitCode, 0)
})

test.run()
