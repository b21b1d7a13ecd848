// A person's terminal: a real pseudo-terminal, with xterm's emulator to read the screen.
import { setTimeout as sleep } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { spawn } from '@lydell/node-pty'
import xterm from '@xterm/headless'
import { eventually } from '../../fixtures/cluster/eventually.ts'
import { atEnd } from './cleanup.ts'

export const KEYS = {
  enter: '\r',
  escape: '\x1b',
  left: '\x1b[D',
  right: '\x1b[C',
  backspace: '\x7f',
  ctrlC: '\x03',
  ctrlD: '\x04',
  ctrlZ: '\x1a',
}

/** The prompt takes faster keys for a paste, and ignores `a` on a card that is newer than this. */
const HAND = 40
const GUARD = 550

/** Long enough for the prompt to take `a` on a new card. */
export const readAWhile = () => sleep(GUARD)

export interface TerminalOptions {
  env?: Record<string, string | undefined>
  cwd?: string
  columns?: number
  rows?: number
}

/** Runs a program in a terminal. `env` is its whole environment. */
export function openTerminal(program: string, args: string[], options: TerminalOptions = {}) {
  const { columns: cols = 80, rows = 24, cwd = process.cwd() } = options
  const env = Object.fromEntries(Object.entries(options.env ?? {}).filter(([, value]) => value))
  const emulator = new xterm.Terminal({ cols, rows, scrollback: 10_000, allowProposedApi: true })
  const child = spawn(program, args, { name: 'xterm-256color', cols, rows, cwd, env })
  let raw = ''
  let isRunning = true
  child.onData((data) => emulator.write(data, () => (raw += data)))
  const exited = new Promise<{ exitCode: number; signal?: number }>((resolve) =>
    child.onExit((exit) => {
      isRunning = false
      emulator.write('', () => resolve(exit))
    }),
  )
  const close = async () => {
    if (isRunning) child.kill()
    await exited
  }
  atEnd(close)

  function lines(from: number): string {
    const buffer = emulator.buffer.active
    const line = (index: number) =>
      buffer
        .getLine(from + index)!
        .translateToString()
        .trimEnd()
    return Array.from({ length: buffer.length - from }, (_, index) => line(index))
      .join('\n')
      .trimEnd()
  }

  const waitIn = (read: () => string) => async (wanted: string | RegExp) => {
    const has = (text: string) =>
      typeof wanted === 'string' ? squeeze(text).includes(squeeze(wanted)) : wanted.test(text)
    await eventually(() => has(read())).catch(() => {
      throw new Error(`The terminal never showed ${String(wanted)}:\n${terminal.screen()}`)
    })
  }

  const terminal = {
    emulator,
    pid: child.pid,
    exited,
    close,
    /** All that the program wrote, with its escape sequences. */
    raw: () => raw,
    /** What is in sight, and that with the scrollback. */
    screen: () => lines(emulator.buffer.active.baseY),
    text: () => lines(0),
    /** The live rows of `lumovi review`, which begin at the cursor. */
    prompt: () => lines(emulator.buffer.active.baseY + emulator.buffer.active.cursorY).trim(),
    /** Wait for words anywhere, or in the live rows. A string may span rows. */
    sees: waitIn((): string => terminal.text()),
    asks: waitIn((): string => terminal.prompt()),
    /** One key, or one burst. Wait for what it does before the next, or a busy machine joins them. */
    press: async (keys: string) => {
      await sleep(HAND)
      child.write(keys)
    },
    paste: (text: string): Promise<void> => terminal.press(`\x1b[200~${text}\x1b[201~`),
    resize: (columns: number, height: number) => {
      emulator.resize(columns, height)
      child.resize(columns, height)
    },
    /** Waits for the change whose title has these words, reads it a moment, and presses `a`. */
    beginApproval: async (title: string | RegExp = 'a approve') => {
      await terminal.asks(title)
      await readAWhile()
      await terminal.press('a')
      await terminal.asks(/Approve( deletion)?\?/)
    },
    approve: async (title?: string | RegExp, typedName?: string) => {
      await terminal.beginApproval(title)
      if (typedName) await terminal.press(typedName)
      await terminal.asks('Enter approve')
      await terminal.press(KEYS.enter)
    },
    reject: async (title: string | RegExp = 'r reject', note = '') => {
      await terminal.asks(title)
      await terminal.press('r')
      await terminal.asks('Enter reject')
      await terminal.press(note + KEYS.enter)
    },
  }
  return terminal
}

/** `lumovi review`, once it listens for keys. */
export async function openReview(home: { env: object }, options: TerminalOptions = {}) {
  const cli = fileURLToPath(new URL('../../dist/cli.js', import.meta.url))
  const env = { ...home.env, ...options.env }
  const terminal = openTerminal(process.execPath, [cli, 'review'], { ...options, env })
  await terminal.asks('q quit')
  return terminal
}

function squeeze(text: string): string {
  return text.replace(/\s+/g, ' ')
}
