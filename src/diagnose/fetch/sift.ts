import { type Kind, kindName, type KubeObject } from '../../kubectl/object.ts'
import type { Selection } from '../../kubectl/objects.ts'
import { fieldIs } from '../../kubectl/paths.ts'
import { groupBy } from '../collections.ts'
import type { Survey } from '../facts.ts'
import type { Reader } from './reader.ts'

/** How to list one kind, and which of its objects matter. */
export interface Listing {
  kind: Kind
  /** What to call it if it can't be listed, other than its kind. */
  subject?: string
  selection?: Selection
  form?: 'metadata'
  /** Judges a row of the kind's Table. It must be false for a row that it doesn't understand. */
  canSkip?: (cell: (column: string) => string) => boolean
  keep?: (object: KubeObject) => boolean
}

/** Past these, one pass over the whole objects is cheaper than a read for each. */
const MOST_SEARCHES = 40
const MOST_GETS = 400
/** In a namespace this small, whole objects cost little, and they tell more than rows. */
const FEW = 50

/** The objects that matter, a page at a time. Where it can, a Table chooses which to fetch at all. */
async function* sift(
  reader: Reader,
  listing: Listing,
  namespace: string | undefined,
): AsyncGenerator<KubeObject[]> {
  const { kind, canSkip, keep = () => true } = listing
  const selection = { ...listing.selection, namespace }
  const timesListed = new Map<string, number>()
  const suspects = new Set<string>()

  const form = listing.form ?? (canSkip ? 'table' : 'objects')
  for await (const page of reader.pages(kind, selection, form)) {
    if (page.form === 'objects') {
      yield page.items.filter(keep)
      continue
    }
    const columns = new Map(page.columns.map(({ name }, index) => [name, index]))
    for (const { cells } of page.rows) {
      const cell = (column: string): string => String(cells[columns.get(column) ?? -1])
      const name = cell('Name')
      timesListed.set(name, (timesListed.get(name) ?? 0) + 1)
      if (!canSkip?.(cell)) suspects.add(name)
    }
  }

  // Rows have no namespace, and a search by name scans the cluster. Pods of one owner share a
  // search, unless another namespace has one of the same name.
  const families = groupBy(suspects, (name) =>
    timesListed.get(name) === 1 ? name.replace(/[^-]*$/, '') || name : name,
  )
  if (
    (namespace && timesListed.size > 0 && timesListed.size <= FEW) ||
    families.size > MOST_SEARCHES ||
    suspects.size > MOST_GETS
  ) {
    yield* sift(reader, { ...listing, canSkip: undefined }, namespace)
    return
  }
  const fetched = [...families.values()].map((names) => fetchFamily(reader, kind, names, namespace))
  yield (await Promise.all(fetched)).flat().filter(keep)
}

async function fetchFamily(
  reader: Reader,
  kind: Kind,
  [first = '', ...others]: string[],
  namespace: string | undefined,
): Promise<KubeObject[]> {
  const search = (name: string): Promise<KubeObject[]> =>
    reader.list(kind, { namespace, fieldSelector: fieldIs('metadata.name', name) })
  const firsts = await search(first)
  const home = firsts[0]?.metadata.namespace ?? namespace
  const rest = others.map(async (name) => {
    // A list, not a get: an account may be allowed the one and not the other.
    const near = await reader.list(kind, {
      namespace: home,
      fieldSelector: fieldIs('metadata.name', name),
    })
    return near.length > 0 || home === namespace ? near : search(name)
  })
  return [...firsts, ...(await Promise.all(rest)).flat()]
}

/** Adds a kind to the survey. The pages before a failure are kept. */
export async function take(
  survey: Survey,
  reader: Reader,
  listing: Listing,
  namespace: string | undefined,
): Promise<void> {
  const objects: KubeObject[] = []
  for await (const page of sift(reader, listing, namespace)) {
    for (const object of page) objects.push(object)
    survey.set(kindName(listing.kind), objects)
  }
}
