import { emitKeypressEvents, type Key } from 'node:readline'
import Enquirer from 'enquirer'
import { colors } from './print.ts'

export interface Choice {
  name: string
  message: string
}

/** What is used here of Enquirer's prompts, which its own types leave out. */
interface Prompt<Answer> {
  run(): Promise<Answer>
  start(): void
  keypress(input: string | undefined, key: Key): Promise<void>
  cancel(): Promise<void>
}

const { Select } = Enquirer as unknown as { Select: new <T>(options: object) => Prompt<T> }

/** The name of the choice made, or undefined if the person left. */
export function choose(
  message: string,
  choices: Choice[],
  initial = 0,
): Promise<string | undefined> {
  return ask<string>({ message, choices, initial }, '↑↓ move · Enter chooses · Esc leaves')
}

/** Every choice is ticked to begin with. */
export function chooseSeveral(message: string, choices: Choice[]): Promise<string[] | undefined> {
  return ask<string[]>(
    {
      message,
      choices,
      multiple: true,
      initial: choices.map(({ name }) => name),
      // Enquirer's own marks differ in colour alone.
      pointer: '▸ ',
      indicator: { on: '[x]', off: '[ ]' },
    },
    '↑↓ move · Space ticks · Enter goes on · Esc leaves',
  )
}

/**
 * Keys are fed to the prompt from here. Enquirer's own reader closes at Ctrl-C and Ctrl-D, after
 * which the prompt throws, or never settles.
 */
async function ask<Answer>(options: object, keys: string): Promise<Answer | undefined> {
  const { stdin, stdout } = process
  let isOver = false
  const prompt = new Select<Answer>({
    ...options,
    limit: Math.max(3, (stdout.rows || 24) - 4),
    footer: () => (isOver ? '' : colors.dim(keys)),
    // Leaving is no failure.
    symbols: { prefix: { pending: '?', submitted: '✔', cancelled: '–' } },
    styles: { enabled: colors.isColorSupported, cancelled: colors.dim },
    validate: () => (isOver = true),
  })
  let typing = Promise.resolve()
  const press = (input: string | undefined, key: Key): void => {
    const leaves = key.name === 'escape' || (key.ctrl && (key.name === 'c' || key.name === 'd'))
    typing = typing.then(() => {
      if (isOver) return undefined
      isOver = Boolean(leaves)
      return leaves ? prompt.cancel() : prompt.keypress(input, key)
    })
  }
  prompt.start = () => {
    emitKeypressEvents(stdin)
    stdin.setRawMode(true).on('keypress', press).resume()
  }
  try {
    return await prompt.run()
  } catch (error) {
    if (error instanceof Error) throw error
    return undefined
  } finally {
    stdin.setRawMode(false).off('keypress', press).pause()
  }
}
