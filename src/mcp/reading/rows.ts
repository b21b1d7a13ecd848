import {
  describeHealth,
  hasStatus,
  type Health,
  reportsHealth,
} from '../../diagnose/health/index.ts'
import type { KubeObject } from '../../kubectl/object.ts'
import type { JsonMap } from '../../text/json.ts'
import { age } from '../../text/words.ts'
import { ownColumns } from './columns.ts'
import { judgeOf } from './judge.ts'
import { type Entry, firstEntries, type Query } from './listing.ts'

export interface Listing {
  total: number
  entries: Entry[]
  /** What the entries lack, and why. */
  note?: string | undefined
}

/** The first entries with all that their rows show, in the lightest form that has it. */
export async function listEntries(query: Query, limit: number, isWhole: boolean): Promise<Listing> {
  const needsTable = !isWhole && !ownColumns(query.kind) && query.cluster.reads === 'proxy'
  if (needsTable && !reportsHealth(query.kind)) {
    const { entries, countAll } = await firstEntries(query, 'table with metadata', limit)
    return { entries, total: await countAll() }
  }

  const [{ entries, countAll }, table] = await Promise.all([
    firstEntries(query, 'objects', limit),
    // The columns are an extra, and some aggregated servers refuse to make a Table.
    needsTable
      ? firstEntries(query, 'table with metadata', limit).catch(() => undefined)
      : undefined,
  ])
  const printed = new Map(table?.entries.map((it) => [placeOf(it.object), it.printed]))
  return {
    entries: entries.map(({ object }) => ({ object, printed: printed.get(placeOf(object)) })),
    total: await countAll(),
  }
}

export function placeOf({ metadata }: KubeObject): string {
  return `${metadata.namespace}/${metadata.name}`
}

/** Each entry's health, age and columns. */
export async function summarizerOf(
  query: Query,
  entries: Entry[],
): Promise<(entry: Entry) => JsonMap> {
  const judge = await judgeOf(
    query.cluster,
    entries.map(({ object }) => object),
  )
  const own = ownColumns(query.kind)
  return ({ object, printed }) => {
    const health = judge(object)
    return {
      status: hasStatus(health) ? describeHealth(health) : undefined,
      age: age(object.metadata.creationTimestamp),
      ...(own ? own(object) : withoutRepeat(printed, health)),
    }
  }
}

function withoutRepeat(
  printed: JsonMap | undefined,
  { label, reason }: Health,
): JsonMap | undefined {
  const repeats = [label, reason].includes(printed?.reportedStatus as string)
  return repeats ? { ...printed, reportedStatus: undefined } : printed
}
