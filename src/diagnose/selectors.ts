import type { LabelSelector } from 'kubernetes-types/meta/v1.d.ts'

/** Whether a label selector matches these labels. An empty selector matches all. */
export function selects(
  { matchLabels = {}, matchExpressions = [] }: LabelSelector,
  labels: Record<string, string> = {},
): boolean {
  return (
    Object.entries(matchLabels).every(([key, value]) => labels[key] === value) &&
    matchExpressions.every(({ key, operator, values }) => {
      const value = Object.hasOwn(labels, key) ? labels[key] : undefined
      const isFound = value !== undefined && (values?.length ? values.includes(value) : true)
      return isFound === (operator === 'In' || operator === 'Exists')
    })
  )
}
