import { listClusters } from '../../kubectl/clusters.ts'
import { defineTool } from '../tool.ts'

export const listClustersTool = defineTool({
  name: 'list_clusters',
  title: 'List clusters',
  description: 'The clusters, and whether each takes changes.',
  effect: 'reads',
  parameters: {},
  async run(_args, { host }) {
    const { current, clusters } = await listClusters('assistant')
    const rows = clusters.map(({ name, server, namespace, policy }) => ({
      name,
      server,
      namespace,
      changes: host.readOnly ? 'read-only' : policy,
    }))
    return { data: { current, clusters: rows }, rows: ['clusters'] }
  },
})
