import { Command, Option } from 'clipanion'
import { Failure } from '../text/failure.ts'
import { LumoviCommand } from './command.ts'
import { isJson, outputOption, printJson } from './terminal/print.ts'

export class DoctorCommand extends LumoviCommand {
  static override paths = [['doctor']]
  static override usage = Command.Usage({
    description: 'Check everything between an assistant and a cluster',
    details: `
      Checks kubectl, the settings, the kubeconfig, the current cluster, your access, notifications, and each assistant's own command. It changes no cluster and no config, and exits with 1 if something needed is broken.
    `,
    examples: [['Check every cluster', '$0 doctor --all']],
  })

  cluster = Option.String('--context', { description: 'Check this cluster, not the current one' })
  all = Option.Boolean('--all', false, { description: 'Check every cluster' })
  output = outputOption()

  async execute(): Promise<number> {
    const json = isJson(this.output)
    if (this.all && this.cluster !== undefined)
      throw new Failure('Use --context or --all, not both.')
    const { examine } = await import('./doctor/examine.ts')
    const { Checklist, printResults } = await import('./doctor/checklist.ts')

    const checklist = new Checklist(!json)
    await examine(checklist, { name: this.cluster, all: this.all })
    if (json) printJson(checklist.results)
    else printResults(checklist.results)
    return checklist.results.some(({ status }) => status === 'failed') ? 1 : 0
  }
}
