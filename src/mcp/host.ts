import { watchFile } from 'node:fs'
import { WaitingList } from '../changes/waiting.ts'
import { type Desk, openDesk } from '../review/desk.ts'
import { readSettings, settingsPath } from '../store/settings.ts'

/** What all the connections of one `lumovi mcp` share. */
export interface Host {
  readOnly: boolean
  waiting: WaitingList
  /** Opened with the first change, so that a server that only reads needs no socket. */
  desk(): Desk
}

export function createHost(readOnly: boolean): Host {
  const waiting = new WaitingList()
  let desk: Desk | undefined
  const open = (): Desk => {
    watchFile(settingsPath(), { interval: 100, persistent: false }, () => {
      if (isOff()) waiting.withdrawAll()
    })
    return openDesk(waiting)
  }
  return { readOnly, waiting, desk: () => (desk ??= open()) }
}

/** Broken settings are not "off": they may be half typed, and the recheck refuses them anyway. */
export function isOff(): boolean {
  try {
    return !readSettings().assistants
  } catch {
    return false
  }
}
