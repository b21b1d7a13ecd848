import type { Tool } from '../tool.ts'
import { listClustersTool } from './list-clusters.ts'
import { listKindsTool } from './list-kinds.ts'

export const TOOLS: readonly Tool[] = [listClustersTool, listKindsTool]
