import { Command, Option } from 'clipanion'
import { LumoviCommand } from './command.ts'
import { print } from './terminal/print.ts'

export class TokenCommand extends LumoviCommand {
  static override paths = [['token']]
  static override usage = Command.Usage({
    description: 'Print the bearer token for `lumovi mcp --http`',
    details:
      'A new token lets every HTTP client go, and withdraws every waiting change. The old one stops working at once.',
  })

  renew = Option.Boolean('--new', false, { description: 'Replace the token first' })

  async execute(): Promise<void> {
    const { readToken, renewToken } = await import('../store/token.ts')
    print(this.renew ? renewToken() : readToken())
  }
}
