import type { Settings } from '../store/settings.ts'
import { Failure } from '../text/failure.ts'

export function checkIsOn(settings: Settings): void {
  if (settings.assistants) return
  throw new Failure(
    'AI assistants are turned off in Lumovi. The person can run `lumovi on` to let them in again.',
  )
}
