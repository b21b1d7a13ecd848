import { groupBy } from './collections.ts'
import type { Facts } from './facts.ts'
import { type Cause, controllerOf, type Finding, keyOf, nameOf, type Ref } from './finding.ts'
import { createdAt } from './time.ts'

/** One thing to mend: the finding at its root, and those that follow from it. */
export interface Fault {
  root: Finding
  followers: Finding[]
  isCritical: boolean
}

/** Groups findings into faults, the worst first. */
export function faultsOf(all: Finding[], facts: Facts): Fault[] {
  const findings = new Map<string, Finding>()
  for (const finding of all)
    if (!findings.has(keyOf(finding.ref))) findings.set(keyOf(finding.ref), finding)
  const culprits = new Map(
    [...findings].map(([key, it]) => [
      key,
      facts.withoutAsking((known) => it.explain(known)).culprits ?? [],
    ]),
  )

  const blames = new Map<string, string>()
  const rootOf = (key: string): string => {
    const blamed = blames.get(key)
    return blamed ? rootOf(blamed) : key
  }
  const blame = (key: string, ref: Ref): boolean => {
    const culprit = findings.get(rootOf(keyOf(ref)))
    if (!culprit || culprit.isConsequence || keyOf(culprit.ref) === key) return false
    blames.set(key, keyOf(ref))
    return true
  }
  const blameAll = (): void => {
    // A consequence can be blamed only once it has found a culprit of its own.
    for (let known = -1; known < blames.size;) {
      known = blames.size
      for (const [key, refs] of culprits) if (!blames.has(key)) refs.some((ref) => blame(key, ref))
    }
  }
  const roots = (): [string, Finding][] =>
    [...findings].filter(([key, it]) => !blames.has(key) && !it.isConsequence)

  blameAll()
  for (const sharers of groupBy(roots(), ([key]) =>
    culprits.get(key)?.slice(0, 1).map(keyOf),
  ).values()) {
    const [key = '', first] = sharers[0] ?? []
    const ref = culprits.get(key)?.[0]
    if (!first || !ref || sharers.length < 2 || rootOf(keyOf(ref)) === key) continue
    findings.set(keyOf(ref), standingFor(ref, first, facts.surveyed(ref)))
  }
  blameAll()

  // An owner that is unwell because of what it made takes over the cause.
  const adopted = new Set<string>()
  for (const [key, { object }] of roots()) {
    const ref = object && controllerOf(object)
    const owner = ref && findings.get(keyOf(ref))
    if (
      !ref ||
      !owner ||
      owner.object?.metadata.deletionTimestamp ||
      !blame(key, ref) ||
      adopted.has(keyOf(ref))
    )
      continue
    adopted.add(keyOf(ref))
    findings.set(keyOf(ref), {
      ...owner,
      explain: (known) => through(findings.get(key) ?? owner, known),
    })
  }

  const followers = groupBy(blames.keys(), rootOf)
  return roots()
    .map(([key, root]) => {
      const following = (followers.get(key) ?? []).flatMap((it) => findings.get(it) ?? [])
      return {
        root,
        followers: following,
        isCritical: [root, ...following].some(({ health }) => health.level === 'critical'),
      }
    })
    .sort(worstFirst)
}

/** A finding for something that several others blame, though it reports nothing itself. */
function standingFor(ref: Ref, first: Finding, object: Finding['object']): Finding {
  return {
    ref,
    object,
    health: { label: 'Shared cause', level: first.health.level },
    explain: (known) => through(first, known),
  }
}

function through(finding: Finding, facts: Facts): Cause {
  const cause = finding.explain(facts)
  return { ...cause, text: `${nameOf(finding.ref)}: ${cause.text}` }
}

/** Critical first, then what hurts the most, then the newest. */
function worstFirst(a: Fault, b: Fault): number {
  const reach = ({ root, followers }: Fault): number =>
    (root.ref.namespace ? 0 : 100) +
    followers.length * 10 +
    Math.min(root.parts?.length ?? 0, 50) -
    (root.ref.kind.endsWith('Job') || root.ref.kind === 'Pod' ? 50 : 0)
  const birth = ({ root }: Fault): number => (root.object ? createdAt(root.object) : 0)
  return Number(b.isCritical) - Number(a.isCritical) || reach(b) - reach(a) || birth(b) - birth(a)
}
