import { patch } from '../../changes/kinds/patch.ts'
import { askAbout } from '../asking.ts'
import { cluster, document, kind, name, namespace, oneOf, optional, reason } from '../parameters.ts'
import { defineTool } from '../tool.ts'

export const patchResourceTool = defineTool({
  name: 'patch_resource',
  title: 'Patch a resource',
  description: 'Asks to change or remove a few fields, like kubectl patch. Best for most fixes.',
  effect: 'changes',
  parameters: {
    cluster,
    kind,
    name,
    namespace: optional(namespace),
    patch: document('YAML or JSON'),
    type: optional(
      oneOf(['strategic', 'merge', 'json'], 'Default: strategic; merge for custom kinds'),
    ),
    reason,
  },
  run: (args, call) =>
    askAbout(call, args, (found, target) => patch(found, target, args.patch, args.type)),
})
