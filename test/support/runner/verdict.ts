import { stripVTControlCharacters } from 'node:util'

export interface Verdict {
  passed: number
  failed: number
  /** Why the file failed, where no test of its own says so. */
  trouble?: string
}

/** Judges a file by uvu's totals, because uvu exits with 0 after several kinds of failure. */
export function judge(source: string, output: string, exitCode: number | undefined): Verdict {
  const pattern = /Total: +(\d+)\s+Passed: +(\d+)\s+Skipped: +(\d+)/g
  const totals = [...stripVTControlCharacters(output).matchAll(pattern)].at(-1)
  const [total = 0, passed = 0, skipped = 0] = totals?.slice(1).map(Number) ?? []
  const fail = (trouble: string, failed = 1): Verdict => ({ passed, failed, trouble })

  if (!totals) return fail('it ended before its tests did')
  if (passed < total) {
    if (exitCode === 0) return fail('a hook threw, or a test threw nothing', total - passed)
    return { passed, failed: total - passed }
  }
  if (total === 0) return fail('it ran no test: is test.run() missing?')
  if (skipped > 0) return fail('it skips tests', skipped)
  if (exitCode !== 0) return fail('it failed after its tests')
  if (count(source, /\bsuite\(/g) > count(source, /\.run\(\)/g)) return fail('a suite is never run')
  return { passed, failed: 0 }
}

function count(text: string, pattern: RegExp): number {
  return text.match(pattern)?.length ?? 0
}
