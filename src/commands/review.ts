import { Command } from 'clipanion'
import { Failure } from '../text/failure.ts'
import { LumoviCommand } from './command.ts'
import { hasTerminal } from './terminal/print.ts'

export class ReviewCommand extends LumoviCommand {
  static override paths = [['review']]
  static override usage = Command.Usage({
    description: 'Approve or reject the changes that assistants ask for',
    details: `
      Keep it open in a terminal. It shows each change with its diff, its reason and its kubectl command.

      Press \`a\` then Enter to approve, \`r\` to reject with a note, \`l\` for later, and \`q\` to quit.
    `,
  })

  async execute(): Promise<void> {
    if (!hasTerminal()) {
      throw new Failure(
        'lumovi review needs a terminal: only a person at the keys can approve a change. Run it in one, without pipes (over SSH, with ssh -t).',
      )
    }
    const { review } = await import('../review/review.ts')
    await review()
  }
}
