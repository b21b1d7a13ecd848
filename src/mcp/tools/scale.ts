import { scale } from '../../changes/kinds/scale.ts'
import { askAbout } from '../asking.ts'
import { cluster, integer, kind, name, namespace, reason } from '../parameters.ts'
import { defineTool } from '../tool.ts'

export const scaleTool = defineTool({
  name: 'scale',
  title: 'Scale',
  description: "Asks to set a workload's replicas.",
  effect: 'changes',
  parameters: { cluster, kind, namespace, name, replicas: integer(0, 10_000), reason },
  run: (args, call) => askAbout(call, args, (found, target) => scale(found, target, args.replicas)),
})
