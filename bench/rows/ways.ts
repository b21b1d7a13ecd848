// How each server does each piece of work. Where a peer has several good ways, all are measured.
import { BROKEN, CRASH_CAUSE, CRASHING, HEALTHY, podsIn, range } from '../cluster/fill.ts'
import type { Call, ServerName } from '../servers.ts'

export interface Way {
  server: ServerName
  /** Tells a server's ways apart. */
  form?: string
  /** Gives all the text that a model would have read. */
  run(call: Call): Promise<string>
  /** What a right answer holds. */
  wanted: string[]
}

type Input = Record<string, unknown>

const cluster = 'demo'

function oneCall(
  server: ServerName,
  tool: string,
  input: Input,
  wanted: string[],
  form?: string,
): Way {
  return { server, form, wanted, run: (call) => call(tool, input) }
}

export function listOnePage(): Way[] {
  const { namespace } = HEALTHY
  const wanted = [...podsIn(0), 'Running']
  const pods = { resourceType: 'pods', namespace }
  return [
    oneCall('Lumovi', 'list_resources', { cluster, kind: 'Pod', namespace }, wanted),
    oneCall('Go', 'pods_list_in_namespace', { namespace }, wanted),
    oneCall('kubectl', 'kubectl_get', pods, wanted, 'default'),
    oneCall('kubectl', 'kubectl_get', { ...pods, output: 'wide' }, wanted, 'wide'),
  ]
}

const someOfAll = [0, 50, 99].flatMap(podsIn)
const goListsAll = oneCall('Go', 'pods_list', {}, someOfAll, 'list of pods')

export function listEverything(): Way[] {
  const wide = { resourceType: 'pods', allNamespaces: true, output: 'wide' }
  return [
    oneCall('Lumovi', 'list_resources', { cluster, kind: 'Pod' }, [...podsIn(0), 'total: 10000']),
    goListsAll,
    oneCall('kubectl', 'kubectl_get', wide, someOfAll, 'wide'),
  ]
}

export function findWhatIsWrong(): Way[] {
  const wanted = BROKEN.flatMap(({ app, cause }) => [`Deployment/${app.name}`, cause])
  return [oneCall('Lumovi', 'find_problems', { cluster }, wanted), goListsAll]
}

/** A peer needs two calls: one that shows which pod crashes, and that pod's log. */
export function findTheCause(): Way[] {
  const { namespace } = CRASHING
  const warnings = { namespace, fieldSelector: 'type=Warning' }
  const logs = {
    Go: (call: Call, name: string) => call('pods_log', { namespace, name }),
    kubectl: (call: Call, name: string) =>
      call('kubectl_logs', { resourceType: 'pod', namespace, name }),
  }
  const path = (server: 'Go' | 'kubectl', form: string, tool: string, input: Input): Way => ({
    server,
    form,
    wanted: [CRASH_CAUSE],
    async run(call) {
      const clue = await call(tool, input)
      const [pod = ''] = /checkout-\w+-\w{5}/.exec(clue) ?? []
      return `${clue}\n${await logs[server](call, pod)}`
    },
  })
  const pods = { resourceType: 'pods', namespace, output: 'wide' }
  const events = { resourceType: 'events', ...warnings, output: 'custom' }
  return [
    oneCall('Lumovi', 'find_problems', { cluster, namespace }, [CRASH_CAUSE]),
    path('Go', 'pods, then log', 'pods_list_in_namespace', { namespace }),
    path('Go', 'warnings, then log', 'events_list', warnings),
    path('kubectl', 'pods, then log', 'kubectl_get', pods),
    path('kubectl', 'warnings, then log', 'kubectl_get', events),
  ]
}

/** Gets this many pods, one after another. */
export function getPods(count: number): Way[] {
  const { namespace } = HEALTHY
  const names = podsIn(0)
  const way = (server: ServerName, tool: string, input: Input): Way => ({
    server,
    wanted: [...names.slice(0, count), 'containerStatuses'],
    async run(call) {
      let text = ''
      for (const index of range(0, count))
        text += await call(tool, { ...input, namespace, name: names[index] })
      return text
    },
  })
  return [
    way('Lumovi', 'get_resource', { cluster, kind: 'Pod' }),
    way('Go', 'resources_get', { apiVersion: 'v1', kind: 'Pod' }),
    way('kubectl', 'kubectl_get', { resourceType: 'pods' }),
  ]
}

export function labelOf({ server, form }: Pick<Way, 'server' | 'form'>): string {
  const name = server === 'Lumovi' ? server : `${server} peer`
  return form ? `${name} (${form})` : name
}
