import { type Asked, propose, type Request } from './pipeline.ts'
import type { WaitingList } from './waiting.ts'

/** How long an outcome is kept after its change would have expired, in parts of its time to wait. */
const GRACE = 0.2
const LEAST_GRACE_MS = 5000

/** One connection's changes. No other connection can wait for them, or withdraw them. */
export class Requests {
  readonly #waiting: WaitingList
  readonly #open = new Map<string, Promise<Asked | string>>()
  readonly #known = new Map<string, Pending>()

  constructor(waiting: WaitingList) {
    this.#waiting = waiting
  }

  /** A request with the `key` of one that hasn't ended joins it: one prompt, and one write. */
  async ask(key: string, request: Request): Promise<Pending | string> {
    const proposed = this.#open.get(key) ?? this.#propose(key, request)
    const asked = await proposed
    return typeof asked === 'string' ? asked : pendingOf(asked)
  }

  find(id: string): Pending | undefined {
    return this.#known.get(id)
  }

  withdrawAll(): void {
    for (const id of this.#known.keys()) this.#waiting.withdraw(id)
  }

  #propose(key: string, request: Request): Promise<Asked | string> {
    const proposed = propose(request, this.#waiting)
    this.#open.set(key, proposed)
    const close = (): void => void this.#open.delete(key)
    proposed
      .then((asked) => (typeof asked === 'string' ? undefined : this.#keep(asked)))
      .then(close, close)
    return proposed
  }

  async #keep(asked: Asked): Promise<void> {
    const { id, expiresAt } = asked.card
    const grace = Math.max((expiresAt - Date.now()) * GRACE, LEAST_GRACE_MS)
    this.#known.set(id, pendingOf(asked))
    await asked.outcome
    setTimeout(forget, Math.max(0, expiresAt - Date.now()) + grace, this.#known, id).unref()
  }
}

/** A change as its assistant knows it. Its diff isn't kept once it has ended. */
export interface Pending extends Omit<Asked, 'card'> {
  id: string
  cluster: string
  command: string
}

function pendingOf({ card: { id, cluster, command }, remarks, outcome }: Asked): Pending {
  return { id, cluster, command, remarks, outcome }
}

function forget(known: Map<string, Pending>, id: string): void {
  known.delete(id)
}
