// Filling a cluster takes longer than measuring on it, so one run can keep its cluster for others.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { fileURLToPath } from 'node:url'
import type { ClusterAccess } from '../../fixtures/cluster/index.ts'

function noteOf(suite: string): string {
  return fileURLToPath(new URL(`../../node_modules/.cache/bench-${suite}.json`, import.meta.url))
}

export function keptCluster(suite: string): ClusterAccess | undefined {
  if (!existsSync(noteOf(suite))) return undefined
  const access = JSON.parse(readFileSync(noteOf(suite), 'utf8')) as ClusterAccess
  return existsSync(access.folder) ? access : undefined
}

/** Never returns. The cluster ends with this process. */
export function keep(suite: string, access: ClusterAccess): Promise<never> {
  mkdirSync(dirname(noteOf(suite)), { recursive: true })
  writeFileSync(noteOf(suite), JSON.stringify(access), { mode: 0o600 })
  console.error(`Other runs use this cluster until Ctrl-C. KUBECONFIG=${access.kubeconfig}`)
  return new Promise(() => {})
}
