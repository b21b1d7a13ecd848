import type { Context } from './contexts.ts'
import { failedAs } from './errors.ts'

const firstContacts = new Map<string, Promise<unknown>>()

/**
 * Until a context has answered once, one request goes ahead alone and the others share its fate.
 * Each kubectl would otherwise open its own login.
 */
export async function afterLogin<T>(context: Context, contact: () => Promise<T>): Promise<T> {
  const key = `${context.name}\0${context.server}`
  const first = firstContacts.get(key)
  if (first) await first

  const result = contact()
  const fate = result.then(
    () => undefined,
    (error: unknown) => {
      if (!failedAs(error, 'Unreachable', 'Unauthorized')) return
      firstContacts.delete(key)
      throw error
    },
  )
  fate.catch(() => undefined)
  if (!first) firstContacts.set(key, fate)
  return result
}
