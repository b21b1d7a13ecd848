import { groupOf, isBuiltIn, type KubeObject } from '../../kubectl/object.ts'
import { valueAt } from '../../text/json.ts'
import { symptom } from '../causes/pod.ts'
import type { Facts } from '../facts.ts'
import { type Finding, type Ref, refOf } from '../finding.ts'
import { healthOf, isUnwell } from '../health/index.ts'

export function customFindings(
  facts: Facts,
  isJudgedElsewhere: (object: KubeObject) => boolean,
): Finding[] {
  return [...facts.survey.values()]
    .filter(
      ([first]) => first && !isBuiltIn(groupOf(first.apiVersion)) && !isJudgedElsewhere(first),
    )
    .flat()
    .filter((object) => !object.metadata.deletionTimestamp && isUnwell(healthOf(object, facts.now)))
    .map((object) => customFinding(object, facts, referencesOf(object, facts)))
}

export function customFinding(object: KubeObject, facts: Facts, culprits: Ref[]): Finding {
  const { label, level } = healthOf(object, facts.now)
  return {
    ref: refOf(object),
    object,
    health: { label, level },
    explain: (known) => ({ ...symptom(object, known), culprits }),
  }
}

/** The unwell custom objects that its spec refers to, as an `issuerRef` or a `sourceRef` does. */
function referencesOf({ spec, metadata }: KubeObject, facts: Facts): Ref[] {
  return Object.entries(spec ?? {}).flatMap(([field, link]) => {
    const [kind, name, namespace = metadata.namespace] = ['kind', 'name', 'namespace'].map(
      (key) => valueAt(link, [key]) as string | undefined,
    )
    if (!field.endsWith('Ref') || !kind || !name) return []
    return [...facts.survey.keys()]
      .filter((known) => known.startsWith(`${kind}.`))
      .flatMap((known) => [
        { kind: known, name, namespace },
        { kind: known, name },
      ])
      .filter((ref) => facts.surveyed(ref))
  })
}
