import type { LabelSelector } from 'kubernetes-types/meta/v1.d.ts'

export type Labels = Record<string, string>

export function pairsOf(labels: Labels = {}): string[] {
  return Object.entries(labels).map(([key, value]) => `${key}=${value}`)
}

export function hasLabels(labels: Labels | undefined, wanted: Labels): boolean {
  return Object.entries(wanted).every(([key, value]) => labels?.[key] === value)
}

/** An empty selector matches all. */
export function selects(
  { matchLabels = {}, matchExpressions = [] }: LabelSelector = {},
  labels: Labels = {},
): boolean {
  const holds = matchExpressions.every(({ key, operator, values }) => {
    const isThere =
      Object.hasOwn(labels, key) && (!values?.length || values.includes(labels[key] ?? ''))
    return isThere === (operator === 'In' || operator === 'Exists')
  })
  return holds && hasLabels(labels, matchLabels)
}

/** A selector as the API takes it in a query. */
export function selectorText({ matchLabels, matchExpressions = [] }: LabelSelector = {}): string {
  const terms = matchExpressions.map(({ key, operator, values = [] }) => {
    if (operator === 'Exists') return key
    if (operator === 'DoesNotExist') return `!${key}`
    return `${key} ${operator.toLowerCase()} (${values.join(',')})`
  })
  return [...pairsOf(matchLabels), ...terms].join(',')
}

/** From 0 to 1: the share of letter pairs that two words have in common. */
export function likeness(a: string, b: string): number {
  const pairs = (word: string): Set<string> =>
    new Set(Array.from({ length: word.length + 1 }, (_, at) => ` ${word} `.slice(at, at + 2)))
  const [ofA, ofB] = [pairs(a.toLowerCase()), pairs(b.toLowerCase())]
  return (2 * [...ofA].filter((pair) => ofB.has(pair)).length) / (ofA.size + ofB.size)
}

/** The names that are most like one that wasn't found come first. */
export function nearestFirst(names: readonly string[], sought: string): string[] {
  return names
    .map((name) => ({ name, score: likeness(name, sought) }))
    .sort((a, b) => b.score - a.score)
    .map(({ name }) => name)
}
