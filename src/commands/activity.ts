import { Command, Option } from 'clipanion'
import { escapeForTerminal } from '../redact/terminal.ts'
import type { Activity } from '../store/activity.ts'
import { Failure } from '../text/failure.ts'
import { LumoviCommand } from './command.ts'
import { colors, isJson, outputOption, print, printJson } from './terminal/print.ts'

const USUAL_LIMIT = 20

export class ActivityCommand extends LumoviCommand {
  static override paths = [['activity']]
  static override usage = Command.Usage({
    description: 'Show the changes that were made, failed or were rejected',
    details: `
      The latest comes last. An outcome is unknown if the write began and no answer was recorded: look at the cluster to see whether it was made.
    `,
    examples: [
      [`The latest ${USUAL_LIMIT}`, '$0 activity'],
      ['All that happened in one cluster, as JSON', '$0 activity --all --context prod-eu -o json'],
    ],
  })

  cluster = Option.String('--context', { description: 'Only this cluster' })
  namespace = Option.String('-n,--namespace', { description: 'Only this namespace' })
  limit = Option.String('--limit', { description: `How many to show (${USUAL_LIMIT})` })
  all = Option.Boolean('--all', false, { description: 'Show every one' })
  output = outputOption()

  async execute(): Promise<void> {
    const json = isJson(this.output)
    if (this.limit !== undefined && !/^0*[1-9]\d*$/.test(this.limit)) {
      throw new Failure(`--limit takes a whole number above 0, not "${this.limit}".`)
    }
    const limit = this.all ? Infinity : Number(this.limit ?? USUAL_LIMIT)

    const { readActivity } = await import('../store/activity.ts')
    const found: Activity[] = []
    for await (const activity of readActivity()) {
      if (this.#fits(activity) && found.push(activity) > limit) break
    }
    const shown = found.slice(0, limit).reverse()

    if (json) printJson(shown)
    else print(shown.map(entryOf).join('\n\n') || 'No changes are recorded.')
    if (found.length > limit) {
      console.error(`\nThese are the latest ${limit}. Use --limit N or --all for earlier ones.`)
    }
  }

  #fits({ cluster, namespace }: Activity): boolean {
    // A change of several objects records all their namespaces.
    const namespaces = typeof namespace === 'string' ? namespace.split(', ') : []
    const isInNamespace = this.namespace === undefined || namespaces.includes(this.namespace)
    return (this.cluster ?? cluster) === cluster && isInNamespace
  }
}

const OUTCOMES: Partial<Record<Activity['outcome'], string>> = {
  made: colors.green('Made'),
  failed: colors.red('Failed'),
  rejected: colors.yellow('Rejected'),
}
const APPROVALS = { person: 'approved', allow: 'without asking' }

function entryOf(activity: Activity): string {
  const { at, outcome, title, cluster, namespace, assistant, approvedBy } = activity
  const facts = [namespace, cluster, `via ${assistant}`, approvedBy && APPROVALS[approvedBy]]
  const details = [
    ['Why', activity.reason],
    ['Note', activity.note],
    ['Cause', activity.detail],
    ['Command', activity.command],
  ] as const
  return [
    `${colors.dim(localTime(at))}  ${OUTCOMES[outcome] ?? colors.red('Outcome unknown')}  ${colors.bold(plain(title))}`,
    `  ${plain(facts.filter(Boolean).join(' · '))}`,
    ...details
      .filter(([, text]) => text)
      .map(([label, text]) => `  ${colors.dim(label.padEnd(8))} ${plain(text)}`),
  ].join('\n')
}

/** The log is a file that anything may have written to. */
function plain(value: unknown): string {
  return escapeForTerminal(String(value))
}

/** Without Intl, which takes longer to load than this command does to run. */
function localTime(at: string): string {
  const time = new Date(at)
  const local = new Date(time.getTime() - time.getTimezoneOffset() * 60_000)
  return Number.isNaN(local.getTime())
    ? plain(at)
    : local.toISOString().slice(0, 19).replace('T', ' ')
}
