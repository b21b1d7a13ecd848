import pLimit from 'p-limit'
import type { Cluster } from '../../kubectl/clusters.ts'
import { failedAs } from '../../kubectl/errors.ts'
import { listKinds } from '../../kubectl/kinds.ts'
import { isBuiltIn, type Kind, kindName, type KubeObject } from '../../kubectl/object.ts'
import { getObject } from '../../kubectl/objects.ts'
import { listPath } from '../../kubectl/paths.ts'
import { Failure } from '../../text/failure.ts'
import { groupBy } from '../collections.ts'
import type { Survey } from '../facts.ts'
import { isRouting } from '../findings/routes.ts'
import { healthOf, isUnwell } from '../health/index.ts'
import { DEFINITIONS, NAMESPACES, PODS } from '../kinds.ts'
import { SECOND } from '../time.ts'
import { CLUSTER_LISTINGS, EXTENSION_LISTINGS, namespacedListings } from './listings.ts'
import type { Reader } from './reader.ts'
import { type Listing, sift } from './sift.ts'

const TIME_FOR_CUSTOM_KINDS = 6 * SECOND
/** So that one slow API group leaves room for the others. */
const AT_ONCE_IN_A_GROUP = 8

/**
 * The first read, which may wait for a login. It fails if the cluster can't be reached or has no
 * such namespace, where an empty survey would pass for good news.
 */
export async function firstContact(
  cluster: Cluster,
  namespace: string | undefined,
  signal: AbortSignal | undefined,
): Promise<KubeObject | undefined> {
  listPath(PODS, namespace)
  try {
    return await getObject(cluster, { kind: NAMESPACES, name: namespace ?? 'default' }, signal)
  } catch (error) {
    if (namespace && failedAs(error, 'NotFound'))
      throw new Failure(
        `${cluster.name} has no namespace "${namespace}". List its Namespaces to see which it has.`,
      )
    if (failedAs(error, 'Forbidden', 'NotFound')) return undefined
    throw error
  }
}

export async function surveyOf(reader: Reader, namespace: string | undefined): Promise<Survey> {
  const survey: Survey = new Map()
  const now = Date.now()
  const needed = [
    ...namespacedListings(now),
    ...(namespace ? [] : [...CLUSTER_LISTINGS, ...EXTENSION_LISTINGS]),
  ]
  await Promise.all([
    ...needed.map((listing) =>
      take(survey, reader, listing, namespace).catch((error: unknown) =>
        reader.noteGap(listing.subject ?? listing.kind, error),
      ),
    ),
    // An account that is kept to its namespace can't read these, and has missed nothing of its own.
    ...(namespace ? EXTENSION_LISTINGS : []).map((listing) =>
      take(survey, reader, listing, namespace).catch((error: unknown) =>
        reader.noteGap(undefined, error),
      ),
    ),
    takeCustomKinds(survey, reader.stage(TIME_FOR_CUSTOM_KINDS), namespace, now),
  ])
  return survey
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

async function takeCustomKinds(
  survey: Survey,
  reader: Reader,
  namespace: string | undefined,
  now: number,
): Promise<void> {
  const kinds = await customKinds(reader).catch((error: unknown) =>
    reader.noteGap('custom kinds', error),
  )
  const inScope = (kinds ?? []).filter((kind) => kind.namespaced || !namespace)
  const keep = (object: KubeObject): boolean =>
    isRouting(object) ||
    object.metadata.deletionTimestamp !== undefined ||
    isUnwell(healthOf(object, now))

  const groups = [...groupBy(inScope, ({ group }) => group).values()]
  await Promise.all(
    groups.flatMap((group) => {
      const inTurn = pLimit(AT_ONCE_IN_A_GROUP)
      return group.map((kind) =>
        inTurn(() => take(survey, reader, { kind, keep }, namespace)).catch((error: unknown) =>
          reader.noteGap(failedAs(error, 'NotFound') ? undefined : kind, error),
        ),
      )
    }),
  )
}

/** Discovery is slow and so it is cached. The names of the CRDs show whether it is out of date. */
async function customKinds(reader: Reader): Promise<Kind[]> {
  const began = performance.now()
  const discover = (since?: number): Promise<Kind[]> =>
    reader.read(() => listKinds(reader.cluster, since))
  const defined = await definedNames(reader).catch(() => undefined)
  if (defined?.length === 0) return []

  let kinds = await discover(defined ? undefined : began)
  const known = new Set(kinds.map(({ plural, group }) => `${plural}.${group}`))
  if (defined?.some((name) => !known.has(name))) kinds = await discover(began)
  // What can't be watched is computed on request, like metrics, and has no state.
  return kinds.filter(
    ({ group, verbs }) => !isBuiltIn(group) && verbs.includes('list') && verbs.includes('watch'),
  )
}

async function definedNames(reader: Reader): Promise<string[] | undefined> {
  // A one-shot read would bring every schema.
  if (reader.cluster.reads === 'one-shot') return undefined
  const names: string[] = []
  for await (const page of reader.pages(DEFINITIONS, {}, 'table')) {
    if (page.form !== 'table') return undefined
    names.push(...page.rows.map(({ cells }) => String(cells[0])))
  }
  return names
}
