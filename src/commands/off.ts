import { Command } from 'clipanion'
import { LumoviCommand } from './command.ts'
import { print } from './terminal/print.ts'

export class OffCommand extends LumoviCommand {
  static override paths = [['off']]
  static override usage = Command.Usage({
    description: 'Turn assistants off, and withdraw every waiting change',
    details: 'Running servers refuse every tool, reading ones too, until `lumovi on`.',
  })

  async execute(): Promise<void> {
    const { editSettings } = await import('../store/edit-settings.ts')
    editSettings([['assistants'], 'off'])
    print('Assistants are off, and waiting changes are withdrawn. `lumovi on` lets them in again.')
  }
}
