import { type Cluster, findCluster, listClusters } from '../../kubectl/clusters.ts'
import { readKubeconfig } from '../../kubectl/contexts.ts'
import { escapeForTerminal } from '../../redact/terminal.ts'
import { editSettings } from '../../store/edit-settings.ts'
import type { Policy } from '../../store/settings.ts'
import { Failure } from '../../text/failure.ts'
import { colors, hasTerminal, print } from '../terminal/print.ts'
import { tableLines } from '../terminal/table.ts'

const MEANINGS: Record<Policy, string> = {
  ask: 'You approve each change.',
  allow: 'Made without asking. Deletions and risky changes still ask.',
  never: 'Assistants only read.',
  'read-only': 'The cluster is marked read-only: it takes no changes.',
  hidden: "Assistants can't see the cluster, even to read.",
}
const POLICIES = Object.keys(MEANINGS) as Policy[]
const USAGE = `\`lumovi policy CLUSTER ${POLICIES.join('|')}\``

export async function showPolicy(name: string): Promise<void> {
  if (!(await isContext(name)) && (isPattern(name) || policyCalled(name))) {
    throw new Failure(
      `Give a cluster or a pattern, then a policy: ${USAGE}. \`lumovi clusters\` shows what is set. Nothing was changed.`,
    )
  }
  print((await findCluster(name, 'person')).policy)
}

export async function setPolicy(name: string, word: string): Promise<void> {
  const policy = policyCalled(word)
  if (!policy) {
    throw new Failure(`"${word}" isn't a policy. Run ${USAGE}. Nothing was changed.`)
  }
  const isKnown = await isContext(name)
  if (!isKnown && isPattern(name)) return setForPattern(name, policy)

  const cluster = !isKnown || policy === 'allow' ? await findCluster(name, 'person') : undefined
  save(name, policy, cluster?.server)
  if (cluster) print(`That holds while the context points at ${escapeForTerminal(cluster.server)}.`)
  if (cluster?.production) print(colors.red('This is a production cluster.'))
}

function policyCalled(word: string): Policy | undefined {
  return POLICIES.find((known) => known === word.toLowerCase())
}

async function isContext(name: string): Promise<boolean> {
  return (await readKubeconfig()).contexts.some((context) => context.name === name)
}

function isPattern(name: string): boolean {
  return /[*?]/.test(name)
}

/** A name of its own, or a stricter pattern, wins over a pattern: so it shows what came of it. */
async function setForPattern(pattern: string, policy: Policy): Promise<void> {
  const before = await policiesNow()
  save(pattern, policy, undefined)
  const changed = (await policiesNow()).filter(
    (cluster, index) => cluster.policy !== before[index]?.policy,
  )
  print(...(changed.length > 0 ? tableLines(changed.map(rowOf)) : ["No context's policy changed."]))
}

async function policiesNow(): Promise<Cluster[]> {
  const { contexts } = await readKubeconfig()
  return contexts.length > 0 ? (await listClusters('person')).clusters : []
}

function save(name: string, policy: Policy, server: string | undefined): void {
  editSettings([['clusters', name, 'changes'], policy], [['clusters', name, 'server'], server])
  print(`${escapeForTerminal(name)}: ${colors.bold(policy)}. ${MEANINGS[policy]}`)
}

function rowOf({ name, policy, production }: Cluster): string[] {
  return [escapeForTerminal(name), policy, production ? colors.red('PRODUCTION') : '']
}

/** Each list opens on what is set now, so that a stray Enter changes nothing. */
export async function promptForPolicies(): Promise<void> {
  if (!hasTerminal()) {
    throw new Failure(
      `Choosing from a list needs a terminal. Run ${USAGE}, or \`lumovi clusters\` to see what is set.`,
    )
  }
  const { choose } = await import('../terminal/choose.ts')
  const meanings = tableLines(POLICIES.map((policy) => [policy, MEANINGS[policy]]))

  for (;;) {
    const { clusters } = await listClusters('person')
    const choices = tableLines(clusters.map(rowOf)).map((message, index) => ({
      name: escapeForTerminal(clusters[index]?.name ?? ''),
      message,
    }))
    const chosen = await choose('Which cluster?', choices)
    const cluster = clusters[choices.findIndex(({ name }) => name === chosen)]
    if (!cluster) return

    const policy = await choose(
      `Changes that assistants ask for in ${chosen}`,
      POLICIES.map((name, index) => ({ name, message: meanings[index] ?? name })),
      POLICIES.indexOf(cluster.policy),
    )
    if (policy === undefined) return
    if (policy !== cluster.policy) await setPolicy(cluster.name, policy)
  }
}
