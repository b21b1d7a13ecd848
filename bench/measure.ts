import { setTimeout as sleep } from 'node:timers/promises'
import { countTokens } from 'gpt-tokenizer'

export interface Figure {
  label: string
  unit: 'ms' | 'MB' | 'tokens' | 'runs' | 'calls'
  samples: number[]
}

/** One contender's turn. It gives its own time, so that setting up and checking stay out of it. */
export type Turn = () => Promise<number>

export async function timed<T>(work: () => Promise<T>): Promise<{ ms: number; result: T }> {
  const began = performance.now()
  const result = await work()
  return { ms: performance.now() - began, result }
}

/** A turn whose answer must hold all of these texts. */
export function turnOf(work: () => Promise<string>, wanted: string[]): Turn {
  return async () => {
    const { ms, result } = await timed(work)
    expectIn(result, wanted)
    return ms
  }
}

export function expectIn(answer: string, wanted: string[]): void {
  const missing = wanted.find((text) => !answer.includes(text))
  if (missing) throw new Error(`An answer lacks "${missing}":\n${answer.slice(0, 2000)}`)
}

export interface Schedule {
  rounds: number
  /** Rounds before those, which don't count. */
  warmUps?: number
  /** Milliseconds of rest before each turn, the same for all. */
  pause?: number
  /** A turn that takes more milliseconds than this counts at once, and isn't repeated. */
  enough?: number
}

/** Takes the turns in rotation, so that a change in the machine's load falls on all alike. */
export async function interleave(
  turns: Record<string, Turn>,
  { rounds, warmUps = 1, pause = 0, enough = Infinity }: Schedule,
): Promise<Figure[]> {
  const figures = Object.keys(turns).map((label): Figure => ({ label, unit: 'ms', samples: [] }))
  for (let round = 0; round < warmUps + rounds; round++) {
    const first = round % figures.length
    for (const { label, samples } of [...figures.slice(first), ...figures.slice(0, first)]) {
      if (samples.some((ms) => ms > enough)) continue
      await sleep(pause)
      const ms = await turns[label]!()
      if (round >= warmUps || ms > enough) samples.push(ms)
    }
  }
  return figures
}

export function tokensOf(label: string, text: string): Figure {
  return { label, unit: 'tokens', samples: [countTokens(text)] }
}

export function quantile({ samples }: Figure, share: number): number {
  const sorted = samples.toSorted((a, b) => a - b)
  const at = (sorted.length - 1) * share
  const [below, above] = [sorted[Math.floor(at)]!, sorted[Math.ceil(at)]!]
  return below + (above - below) * (at % 1)
}

export function median(figure: Figure): number {
  return quantile(figure, 0.5)
}

/** The lowest of the figures whose label starts with one of these words. */
export function best(figures: Figure[], ...labels: string[]): Figure {
  const among = figures.filter(({ label }) => labels.some((start) => label.startsWith(start)))
  return among.reduce((a, b) => (median(b) < median(a) ? b : a))
}
