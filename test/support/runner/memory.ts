// What one run leaves for the next: its timings, and the address of a cluster that is kept.
import { existsSync, mkdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import writeFileAtomic from 'write-file-atomic'

const folder = 'node_modules/.cache/lumovi'

export function recall<T>(name: string): T | undefined {
  const file = join(folder, `${name}.json`)
  return existsSync(file) ? (JSON.parse(readFileSync(file, 'utf8')) as T) : undefined
}

export function remember(name: string, value: object): void {
  mkdirSync(folder, { recursive: true })
  writeFileAtomic.sync(join(folder, `${name}.json`), JSON.stringify(value), { mode: 0o600 })
}
