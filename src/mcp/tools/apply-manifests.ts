import { applyMany } from '../../changes/kinds/apply.ts'
import { askFor } from '../asking.ts'
import { cluster, document, reason } from '../parameters.ts'
import { defineTool } from '../tool.ts'

export const applyManifestsTool = defineTool({
  name: 'apply_manifests',
  title: 'Apply manifests',
  description: 'Asks to apply up to 20 objects, with one approval.',
  effect: 'changes',
  parameters: { cluster, manifests: document('YAML documents'), reason },
  run: (args, call) => askFor(call, args, (found) => applyMany(found, args.manifests)),
})
