import { deletion } from '../../changes/kinds/delete.ts'
import { askAbout } from '../asking.ts'
import { cluster, kind, name, namespace, optional, reason } from '../parameters.ts'
import { defineTool } from '../tool.ts'

export const deleteResourceTool = defineTool({
  name: 'delete_resource',
  title: 'Delete a resource',
  description: 'Asks to delete an object and what it owns.',
  effect: 'deletes',
  parameters: { cluster, kind, name, namespace: optional(namespace), reason },
  run: (args, call) => askAbout(call, args, deletion),
})
