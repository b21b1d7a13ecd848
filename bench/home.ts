import { mkdirSync, writeFileSync } from 'node:fs'
import { delimiter, dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { execa } from 'execa'
import { type ClusterAccess, type Context, writeKubeconfig } from '../fixtures/cluster/index.ts'
import { scratchFolder } from '../test/support/cleanup.ts'

export const CLI = fileURLToPath(new URL('../dist/cli.js', import.meta.url))

export type Home = ReturnType<typeof makeHome>

/** A throwaway HOME. `env` is all that a measured program gets: one cluster and one kubectl. */
export function makeHome(
  cluster: ClusterAccess,
  context: Context = {},
  settings: object = {},
  names = ['demo'],
) {
  const HOME = scratchFolder()
  const folder = join(HOME, '.lumovi')
  const KUBECONFIG = join(HOME, 'kubeconfig')
  const PATH = [dirname(cluster.kubectl), process.env.PATH].join(delimiter)
  mkdirSync(folder, { mode: 0o700 })
  writeFileSync(
    join(folder, 'settings.yaml'),
    JSON.stringify({ notifications: false, ...settings }),
  )
  writeKubeconfig(KUBECONFIG, cluster, Object.fromEntries(names.map((name) => [name, context])))

  const env = { HOME, KUBECONFIG, PATH }
  const run = async (program: string, args: string[]): Promise<string> =>
    (await execa(program, args, { env, extendEnv: false, stdin: 'ignore' })).stdout
  return {
    env,
    folder,
    node: (...args: string[]) => run(process.execPath, args),
    kubectl: (...args: string[]) => run(cluster.kubectl, args),
  }
}

/** Writes an activity log of this many lines. */
export function writeActivity(home: Home, lines: number): void {
  const line = (_: unknown, index: number): string =>
    JSON.stringify({
      version: 1,
      at: new Date(Date.now() - (lines - index) * 60_000).toISOString(),
      id: String(index >> 1),
      outcome: index % 2 ? 'made' : 'started',
      cluster: 'demo',
      server: 'https://127.0.0.1:6443',
      namespace: 'shop',
      assistant: 'Claude Code',
      title: `Scale Deployment web-${index >> 1} to 5 replicas`,
      reason: 'Traffic doubled, and both pods are at their CPU limit.',
      command: `kubectl scale deployment/web-${index >> 1} --replicas=5 -n shop --context demo`,
      approvedBy: 'person',
    }) + '\n'
  writeFileSync(join(home.folder, 'activity.jsonl'), Array.from({ length: lines }, line).join(''))
}
