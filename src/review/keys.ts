import { emitKeypressEvents, type Interface, type Key } from 'node:readline'

export interface Stroke {
  key: Key
  /** What it would type, if anything. */
  text: string | undefined
  /**
   * `burst` is faster than a hand: a paste that the terminal didn't mark, or keys that a slow
   * connection held back. It may fill a field, and never approves.
   */
  source: 'hand' | 'burst' | 'paste'
}

/** In milliseconds. */
const FASTEST_HAND = 20
const ESCAPE_WAIT = 50

/** Tells keys that were pressed from text that was pasted. Gives a function that stops it. */
export function listenForKeys(
  input: NodeJS.ReadStream,
  listener: (strokes: Stroke[]) => void,
): () => void {
  let batch: Omit<Stroke, 'source'>[] = []
  let lastAt = -Infinity
  let pasting = false

  function flush(): void {
    const isBurst = batch.length > 1 || performance.now() - lastAt < FASTEST_HAND
    const strokes: Stroke[] = []
    for (const { key, text } of batch) {
      // Ctrl-C still works after a paste whose end got lost.
      if (key.sequence === '\x03' && !isBurst) pasting = false
      if (key.name?.startsWith('paste-')) pasting = key.name === 'paste-start'
      else strokes.push({ key, text, source: pasting ? 'paste' : isBurst ? 'burst' : 'hand' })
    }
    batch = []
    lastAt = performance.now()
    listener(strokes)
  }

  // Node reports all the keys of one read in one go, so a microtask comes after the last.
  function collect(text: string | undefined, key: Key): void {
    if (batch.push({ key, text }) === 1) queueMicrotask(flush)
  }

  // Node reads only this of the interface. Its default makes Esc take half a second.
  emitKeypressEvents(input, { escapeCodeTimeout: ESCAPE_WAIT } as unknown as Interface)
  input.on('keypress', collect).resume()
  return () => input.off('keypress', collect).pause()
}

export function isEnter({ key }: Stroke): boolean {
  return !key.meta && (key.name === 'return' || key.name === 'enter')
}
