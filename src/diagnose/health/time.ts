/** How long a step that should be quick may take before it counts as stuck. */
const PATIENCE = 5 * 60_000

/** NaN when the time is missing, so that no comparison with it holds. */
export function elapsed(since: string | undefined, now: number): number {
  return now - Date.parse(since ?? '')
}

export function isOverdue(since: string | undefined, now: number): boolean {
  return elapsed(since, now) > PATIENCE
}
