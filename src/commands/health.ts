import { readFile } from 'node:fs/promises'
import { text } from 'node:stream/consumers'
import { Command, Option } from 'clipanion'
import colors from 'picocolors'
import type { Judged } from '../diagnose/health/file.ts'
import { describeHealth, type Level, LEVELS } from '../diagnose/health/health.ts'
import { escapeForTerminal } from '../redact/terminal.ts'
import { Failure, messageOf } from '../text/failure.ts'
import { count } from '../text/words.ts'
import { LumoviCommand } from './command.ts'

const COLORS: Record<Level, (text: string) => string> = {
  critical: colors.red,
  warning: colors.yellow,
  progressing: colors.cyan,
  healthy: colors.green,
  neutral: colors.dim,
}

export class HealthCommand extends LumoviCommand {
  static override paths = [['health']]
  static override usage = Command.Usage({
    description: 'Show the health of the objects in a file, with no cluster',
    examples: [['Judge what kubectl prints', 'kubectl get deploy,pods -o json | $0 health -f -']],
  })

  file = Option.String('-f,--filename', {
    required: true,
    description: 'A YAML or JSON file, or - for standard input',
  })
  output = Option.String('-o,--output', { description: 'json' })

  async execute(): Promise<void> {
    if (this.output !== undefined && this.output !== 'json')
      throw new Failure(`There is no output "${this.output}". Use -o json, or leave -o out.`)
    const { healthOfFile } = await import('../diagnose/health/file.ts')
    const judged = healthOfFile(await this.read(), this.file === '-' ? 'The input' : this.file)
    this.context.stdout.write(`${this.output ? JSON.stringify(judged, null, 2) : report(judged)}\n`)
  }

  private read(): Promise<string> {
    if (this.file === '-') return text(this.context.stdin)
    return readFile(this.file, 'utf8').catch((error: unknown) => {
      throw new Failure(`${this.file} can't be read: ${messageOf(error)}`)
    })
  }
}

function report(judged: Judged[]): string {
  if (judged.length === 0) return 'No objects.'
  const namespaces = column(
    'NAMESPACE',
    judged.map(({ namespace }) => namespace ?? ''),
  )
  const objects = column(
    'OBJECT',
    judged.map(({ kind, name }) => `${kind}/${name}`),
  )
  const healths = [
    'HEALTH',
    ...judged.map((it) => COLORS[it.level](escapeForTerminal(describeHealth(it)))),
  ]
  const hasNamespaces = judged.some(({ namespace }) => namespace)
  const lines = healths.map(
    (health, row) => `${hasNamespaces ? namespaces[row] : ''}${objects[row]}${health}`,
  )

  const counts = LEVELS.flatMap((level) => {
    const { length } = judged.filter((it) => it.level === level)
    return length > 0 ? `${length} ${level}` : []
  })
  return `${lines.join('\n')}\n\n${count(judged.length, 'object')}: ${counts.join(', ')}`
}

function column(heading: string, texts: string[]): string[] {
  const cells = [heading, ...texts.map(escapeForTerminal)]
  const width = cells.reduce((widest, { length }) => Math.max(widest, length), 0)
  return cells.map((cell) => cell.padEnd(width + 2))
}
