import type { WaitingList } from './waiting.ts'

/** One connection's changes. */
export class Requests {
  readonly #waiting: WaitingList

  constructor(waiting: WaitingList) {
    this.#waiting = waiting
  }

  withdrawAll(): void {
    this.#waiting.withdrawAll()
  }
}
