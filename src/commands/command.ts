import { Command } from 'clipanion'
import { escapeLines } from '../redact/terminal.ts'
import { Failure } from '../text/failure.ts'

/** A command whose failures go to standard error, as one plain message. */
export abstract class LumoviCommand extends Command {
  override async catch(error: unknown): Promise<void> {
    const text =
      error instanceof Failure
        ? error.message
        : String(error instanceof Error ? error.stack : error)
    this.context.stderr.write(`${escapeLines(text)}\n`)
    process.exitCode = 1
  }
}
