import { restart } from '../../changes/kinds/restart.ts'
import { askAbout } from '../asking.ts'
import { cluster, kind, name, namespace, reason } from '../parameters.ts'
import { defineTool } from '../tool.ts'

export const restartTool = defineTool({
  name: 'restart',
  title: 'Restart',
  description: 'Asks to restart a Deployment, StatefulSet or DaemonSet.',
  effect: 'changes',
  parameters: { cluster, kind, namespace, name, reason },
  run: (args, call) => askAbout(call, args, restart),
})
