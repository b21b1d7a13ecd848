import { Command } from 'clipanion'
import { escapeForTerminal } from '../redact/terminal.ts'
import { LumoviCommand } from './command.ts'
import { colors, isJson, outputOption, print, printJson } from './terminal/print.ts'

export class ClustersCommand extends LumoviCommand {
  static override paths = [['clusters']]
  static override usage = Command.Usage({
    description: 'List the clusters, and what assistants may do in each',
    details: 'Shows every context in the kubeconfig, hidden ones too. It contacts none of them.',
  })

  output = outputOption()

  async execute(): Promise<void> {
    const json = isJson(this.output)
    const { listClusters } = await import('../kubectl/clusters.ts')
    const { readSettings } = await import('../store/settings.ts')
    const { current, clusters } = await listClusters('person')
    const isOn = readSettings().assistants

    if (json) {
      return printJson({
        current: current ?? null,
        assistants: isOn ? 'on' : 'off',
        clusters: clusters.map(({ name, server, namespace, policy, production }) => ({
          name,
          server,
          namespace,
          changes: policy,
          production,
        })),
      })
    }

    const { tableLines } = await import('./terminal/table.ts')
    const rows = clusters.map(({ name, server, namespace = '', policy, production }) => [
      name === current ? '*' : '',
      escapeForTerminal(name),
      policy === 'allow' ? colors.yellow(policy) : policy,
      escapeForTerminal(server),
      escapeForTerminal(namespace),
      production ? colors.red('PRODUCTION') : '',
    ])
    print(...tableLines([['', 'NAME', 'CHANGES', 'SERVER', 'NAMESPACE'].map(colors.bold), ...rows]))
    if (!isOn) print('', 'Assistants are turned off. `lumovi on` lets them in again.')
  }
}
