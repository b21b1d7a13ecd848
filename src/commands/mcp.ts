import { Command, Option } from 'clipanion'
import { LumoviCommand } from './command.ts'

export class McpCommand extends LumoviCommand {
  static override paths = [['mcp']]
  static override usage = Command.Usage({ description: "Serve Lumovi's tools to an assistant" })

  readOnly = Option.Boolean('--read-only', false, { description: 'Refuse every change' })

  async execute(): Promise<void> {
    const readOnly =
      this.readOnly || !/^(?:|0|false|no|off)$/i.test(process.env['LUMOVI_READ_ONLY'] ?? '')
    const { createHost } = await import('../mcp/host.ts')
    const { serveStdio } = await import('../mcp/stdio.ts')
    await serveStdio(createHost(readOnly))
    process.exit()
  }
}
