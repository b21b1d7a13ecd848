// What a person waits for. The peers have nothing like it, so the yardsticks are kubectl and Node.
import { deploymentOf } from '../cluster/app.ts'
import { HEALTHY } from '../cluster/fill.ts'
import { CLI, makeHome, writeActivity } from '../home.ts'
import { type Figure, interleave, turnOf } from '../measure.ts'
import { seatPerson } from '../person.ts'
import { within } from '../report.ts'
import { startServer } from '../servers.ts'
import type { Row } from './row.ts'

const ROUNDS = 7

export const approval: Row = {
  name: 'approval',
  title: 'Call to prompt on screen, and approval to answer',
  async measure({ cluster, api }) {
    const [name, namespace] = ['spare', 'default']
    const home = makeHome(cluster)
    const [server, person] = await Promise.all([startServer('Lumovi', home), seatPerson(home)])
    const manifestOf = (replicas: number) => deploymentOf({ ...HEALTHY, name, namespace, replicas })
    await api.apply(manifestOf(0), namespace, 'lumovi')

    let replicas = 0
    const figures: Figure[] = []
    const turnAt = (tool: string, input: () => object) => {
      const answers: Figure = { label: `${tool}: approval to answer`, unit: 'ms', samples: [] }
      figures.push(answers)
      return async () => {
        replicas++
        const all = { cluster: 'demo', reason: 'Traffic has grown.', ...input() }
        const { toPrompt, toAnswer } = await person.approve(() => server.call(tool, all))
        if ((await api.get('Deployment', name, namespace)).spec.replicas !== replicas)
          throw new Error(`${tool} was approved, but not made.`)
        answers.samples = [...answers.samples, toAnswer].slice(-ROUNDS)
        return toPrompt
      }
    }
    const [bare, ...prompts] = await interleave(
      {
        'kubectl get deployment': turnOf(() => home.kubectl('get', 'deployment', name), [name]),
        'scale: call to prompt': turnAt('scale', () => ({
          kind: 'Deployment',
          namespace,
          name,
          replicas,
        })),
        'apply_manifest: call to prompt': turnAt('apply_manifest', () => ({
          manifest: JSON.stringify(manifestOf(replicas)),
        })),
      },
      { rounds: ROUNDS },
    ).finally(() =>
      Promise.all([server.close(), person.leave(), api.remove('Deployment', name, namespace)]),
    )
    figures.unshift(...prompts)
    return { figures: [bare!, ...figures], verdicts: figures.map((it) => within(it, bare!, 4)) }
  },
}

export const commands: Row = {
  name: 'commands',
  title: 'lumovi --help, and activity with a log of 1,000 lines',
  async measure({ cluster }) {
    const home = makeHome(cluster)
    writeActivity(home, 1000)
    const figures = await interleave(
      {
        'an empty Node script': turnOf(() => home.node('/dev/null'), []),
        'lumovi --help': turnOf(() => home.node(CLI, '--help'), ['Usage: lumovi']),
        'lumovi activity': turnOf(() => home.node(CLI, 'activity'), ['web-499']),
      },
      { rounds: 21 },
    )
    const [empty, ...ours] = figures
    return { figures, verdicts: ours.map((it) => within(it, empty!, 2)) }
  },
}
