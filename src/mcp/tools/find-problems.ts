import { findProblems } from '../../diagnose/find-problems.ts'
import { hideCredentials } from '../../redact/credentials.ts'
import { cluster, namespace, optional } from '../parameters.ts'
import { defineTool } from '../tool.ts'

export const findProblemsTool = defineTool({
  name: 'find_problems',
  title: 'Find problems',
  description:
    "What's broken in a cluster or namespace and why: causes, evidence, recent rollouts. Start here.",
  effect: 'reads',
  parameters: { cluster, namespace: optional(namespace) },
  async run(args, call) {
    const { summary, notShown, ...lists } = await findProblems(await call.cluster(args.cluster), {
      namespace: args.namespace,
      hide: call.settings.hideCredentials ? hideCredentials : String,
      signal: call.signal,
    })
    const filled = Object.entries(lists).filter(([, list]) => list.length > 0)
    if (summary && filled.length === 0) return summary
    return {
      heading: summary,
      data: { problems: [], ...Object.fromEntries(filled), notShown },
      rows: ['warningsInTheLastHour', 'recentRollouts'],
      ifCut: 'Ask for one namespace.',
    }
  },
})
