import { Command } from 'clipanion'
import { escapeLines } from '../redact/terminal.ts'
import { Failure, messageOf } from '../text/failure.ts'

/** A command whose failures go to standard error, as one plain message. */
export abstract class LumoviCommand extends Command {
  override async catch(error: unknown): Promise<void> {
    // A system error names its file and cause. Anything else is a bug, and its stack helps.
    const isBug = error instanceof Error && !(error instanceof Failure || 'syscall' in error)
    this.context.stderr.write(`${escapeLines((isBug && error.stack) || messageOf(error))}\n`)
    process.exitCode = 1
  }
}
