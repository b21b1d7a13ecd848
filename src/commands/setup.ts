import { Command, Option } from 'clipanion'
import { LumoviCommand } from './command.ts'

export class SetupCommand extends LumoviCommand {
  static override paths = [['setup']]
  static override usage = Command.Usage({
    description: 'Add Lumovi to the assistants on this computer',
    details: `
      Knows claude-code, claude-desktop, cursor, vscode, codex, gemini, zed and opencode.

      Run it in a shell where kubectl works. It records that shell's PATH, KUBECONFIG and what login plugins need, but never a credential. Run it again when those change.
    `,
    examples: [
      ['Choose from the assistants that are installed', '$0 setup'],
      ['Set up two, with no questions', '$0 setup claude-code cursor'],
      ['Print the config, and write nothing', '$0 setup zed --print'],
    ],
  })

  assistants = Option.Rest({ name: 'assistant' })
  print = Option.Boolean('--print', false, { description: 'Print the config, and write nothing' })

  async execute(): Promise<number> {
    const { printConfigs, setUp } = await import('./setup/set-up.ts')
    if (!this.print) return (await setUp(this.assistants)) ? 0 : 1
    printConfigs(this.assistants)
    return 0
  }
}
