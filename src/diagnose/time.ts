import type { KubeObject } from '../kubectl/object.ts'

export const SECOND = 1000
export const MINUTE = 60 * SECOND
export const HOUR = 60 * MINUTE
/** What began less than this long ago is a problem only if something says that it fails. */
export const A_MOMENT = MINUTE

/** In milliseconds, and 0 for a time that is missing. */
export function timeOf(time: string | undefined): number {
  return Date.parse(time ?? '') || 0
}

export function createdAt({ metadata }: KubeObject): number {
  return timeOf(metadata.creationTimestamp)
}
