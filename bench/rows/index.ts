import { type ClusterAccess, connectApi } from '../../fixtures/cluster/index.ts'
import { atEnd } from '../../test/support/cleanup.ts'
import { makeHome } from '../home.ts'
import { PEER_VERSIONS } from '../peers.ts'
import { printFigures, printHeading, printVerdicts, type Verdict } from '../report.ts'
import { type Server, type ServerName, startServer } from '../servers.ts'
import { READ_ROWS } from './reads.ts'
import type { Row } from './row.ts'
import { definitions, login, memory, start } from './sessions.ts'
import { approval, commands } from './terminal.ts'

export const ROWS = [...READ_ROWS, login, start, definitions, memory, approval, commands]

export async function runRows(cluster: ClusterAccess, rows: Row[]): Promise<Verdict[]> {
  const [go, kubectl] = Object.entries(PEER_VERSIONS).map((pin) => pin.join(' '))
  console.log(`The Go peer is ${go}, and the kubectl peer ${kubectl}.`)
  console.log('Times are medians, followed by the quartiles and the number of runs.')

  const running: Partial<Record<ServerName, Server>> = {}
  const server = async (name: ServerName): Promise<Server> =>
    (running[name] ??= await startServer(name, makeHome(cluster)))
  atEnd(() => Promise.all(Object.values(running).map((it) => it.close())))

  const all: Verdict[] = []
  for (const row of rows) {
    printHeading(`${row.name}: ${row.title}`)
    const { figures, verdicts } = await row.measure({ cluster, api: connectApi(cluster), server })
    printFigures(figures)
    printVerdicts(verdicts)
    all.push(...verdicts)
  }
  return all
}
