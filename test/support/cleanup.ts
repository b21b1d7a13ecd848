import { randomBytes } from 'node:crypto'
import { mkdtempSync } from 'node:fs'
import { join } from 'node:path'
import { type TemporaryFolder, temporaryFolder } from '../../fixtures/cluster/tether.ts'

const steps: (() => unknown)[] = []
let scratch: TemporaryFolder | undefined

/** Runs `step` after this file's last test. Later steps run first. */
export function atEnd(step: () => unknown): void {
  steps.push(step)
}

export async function cleanUp(): Promise<void> {
  for (let step = steps.pop(); step; step = steps.pop()) await step()
  scratch?.remove()
}

/** A new empty folder. Its path is short, because a socket's may have only 104 bytes. */
export function scratchFolder(): string {
  scratch ??= temporaryFolder('lumovi-')
  return mkdtempSync(join(scratch.path, '/'))
}

/** A name that no other test uses. */
export function unique(prefix: string): string {
  return `${prefix}-${randomBytes(4).toString('hex')}`
}
