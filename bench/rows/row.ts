import type { Api, ClusterAccess } from '../../fixtures/cluster/index.ts'
import type { Figure } from '../measure.ts'
import type { Verdict } from '../report.ts'
import type { Server, ServerName } from '../servers.ts'

interface Bench {
  cluster: ClusterAccess
  api: Api
  /** The running server of that name, started on first use. */
  server(name: ServerName): Promise<Server>
}

export interface Row {
  /** What to type to run only this row. */
  name: string
  title: string
  measure(bench: Bench): Promise<{ figures: Figure[]; verdicts: Verdict[] }>
}
