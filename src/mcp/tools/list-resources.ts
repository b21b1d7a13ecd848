import { findKind } from '../../kubectl/kinds.ts'
import { kindName, type KubeObject } from '../../kubectl/object.ts'
import type { JsonMap } from '../../text/json.ts'
import { cluster, flag, integer, kind, optional, text, texts, withDefault } from '../parameters.ts'
import { ownColumns } from '../reading/columns.ts'
import { pickFields } from '../reading/fields.ts'
import { listEntries, noteOnEmpty, summarizerOf } from '../reading/rows.ts'
import { listUsage } from '../reading/usage.ts'
import { defineTool } from '../tool.ts'

export const listResourcesTool = defineTool({
  name: 'list_resources',
  title: 'List resources',
  description: 'Objects of a kind with their health, in one namespace or all.',
  effect: 'reads',
  parameters: {
    cluster,
    kind,
    namespace: optional(text()),
    labelSelector: optional(text()),
    fieldSelector: optional(text('e.g. spec.nodeName=n1')),
    fields: optional(texts('Dotted paths to show')),
    usage: optional(flag('Nodes, Pods: CPU and memory requested, free, used')),
    limit: withDefault(integer(1, 500), 100),
  },
  async run({ fields = [], usage, limit, ...args }, call) {
    const cluster = await call.cluster(args.cluster)
    const kind = await findKind(cluster, args.kind)
    const namespace = kind.namespaced ? args.namespace : undefined
    const query = { ...args, cluster, kind, namespace, signal: call.signal }

    const { total, entries, note } = usage
      ? await listUsage(query, limit)
      : await listEntries(query, limit, fields.length > 0)
    const chosen = (object: KubeObject): JsonMap => pickFields(object, fields, call.settings)
    const summarize = await summarizerOf(
      query,
      entries,
      fields.length > 0 ? chosen : ownColumns(kind),
    )
    const items = entries.map((entry) => ({
      name: entry.object.metadata.name,
      namespace: namespace ? undefined : entry.object.metadata.namespace,
      ...summarize(entry),
      ...entry.usage,
    }))

    const shown = items.length < total ? items.length : undefined
    const more = shown && 'For the rest, narrow by namespace or selector, or raise limit.'
    return {
      data: { kind: kindName(kind), namespace, total, shown, items },
      rows: ['items'],
      footing: [note, more, total === 0 && (await noteOnEmpty(query))].filter(Boolean).join(' '),
      ifCut: 'Narrow by namespace or selector, or ask for fewer fields.',
    }
  },
})
