#!/usr/bin/env node
import { type BaseContext, Builtins, Cli } from 'clipanion'
import { version } from '../package.json'
import { HealthCommand } from './commands/health.ts'
import { McpCommand } from './commands/mcp.ts'
import { escapeLines } from './redact/terminal.ts'
import { messageOf } from './text/failure.ts'

const cli = Cli.from<BaseContext>(
  [McpCommand, HealthCommand, Builtins.HelpCommand, Builtins.VersionCommand],
  {
    binaryName: 'lumovi',
    binaryLabel: 'Lumovi',
    binaryVersion: version,
  },
)

try {
  // Parsed apart from running, because Clipanion would print a usage error on standard output.
  const command = cli.process(process.argv.slice(2))
  const code = await cli.run(command, Cli.defaultContext)
  if (code !== 0) process.exitCode = code
} catch (error) {
  console.error(escapeLines(messageOf(error)))
  process.exitCode = 2
}
