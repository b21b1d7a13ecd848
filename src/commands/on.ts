import { Command } from 'clipanion'
import { LumoviCommand } from './command.ts'
import { print } from './terminal/print.ts'

export class OnCommand extends LumoviCommand {
  static override paths = [['on']]
  static override usage = Command.Usage({ description: 'Turn assistants on again' })

  async execute(): Promise<void> {
    const { editSettings } = await import('../store/edit-settings.ts')
    editSettings([['assistants'], 'on'])
    print('Assistants are on.')
  }
}
