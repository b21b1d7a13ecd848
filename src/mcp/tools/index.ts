import type { Tool } from '../tool.ts'
import { getEventsTool } from './get-events.ts'
import { getLogsTool } from './get-logs.ts'
import { getResourceTool } from './get-resource.ts'
import { listClustersTool } from './list-clusters.ts'
import { listKindsTool } from './list-kinds.ts'
import { listResourcesTool } from './list-resources.ts'

export const TOOLS: readonly Tool[] = [
  listClustersTool,
  listKindsTool,
  listResourcesTool,
  getResourceTool,
  getEventsTool,
  getLogsTool,
]
