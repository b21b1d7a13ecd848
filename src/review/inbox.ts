import { EventEmitter } from 'node:events'
import { watch } from 'node:fs'
import { createConnection, type Socket } from 'node:net'
import type { Card, Outcome, Verdict } from '../changes/card.ts'
import { runFolder } from '../store/home.ts'
import { liveSockets } from '../store/sockets.ts'
import { type News, receive, send } from './messages.ts'

interface Events {
  asked: [Card]
  /** It takes no more answers. */
  left: [Card]
  /** With the answer given here, if there was one. */
  ended: [Card, Outcome, Verdict | undefined]
  error: [unknown]
}

interface Entry {
  card: Card
  socket: Socket
  decided: boolean
  verdict?: Verdict
}

const UNKNOWN: Outcome = {
  type: 'unknown',
  why: "Lumovi's server ended before it said how this went. Look at the cluster, or run lumovi activity.",
}

/** The person's end of every server's socket: the changes that wait, and what becomes of them. */
export class Inbox extends EventEmitter<Events> {
  readonly #connected = new Set<string>()
  readonly #entries = new Map<string, Entry>()

  /** Connects to the servers that run now, and to each later one, while the process lasts. */
  open(): void {
    const scan = (): void => this.#scan()
    const folder = runFolder()
    try {
      watch(folder, { persistent: false }, () => {
        scan()
        // A socket's file appears a moment before it takes connections.
        setTimeout(scan, 25).unref()
      }).on('error', scan)
    } catch {
      // The system is out of watches, which editors often cause. The timer is enough.
    }
    setInterval(scan, 500).unref()
    scan()
  }

  /** In the order in which they came. */
  waiting(): Card[] {
    return [...this.#entries.values()].filter(isWaiting).map(({ card }) => card)
  }

  answer(card: Card, verdict: Verdict): void {
    const entry = this.#entries.get(card.id)
    if (entry?.card !== card || !isWaiting(entry)) return
    entry.verdict = verdict
    send(entry.socket, { id: card.id, verdict })
  }

  #scan(): void {
    try {
      for (const path of liveSockets('review')) if (!this.#connected.has(path)) this.#connect(path)
    } catch (error) {
      this.emit('error', error)
    }
  }

  #connect(path: string): void {
    this.#connected.add(path)
    const socket = createConnection(path).unref()
    receive<News>(socket, (news) => this.#hear(news, socket))
    socket.on('close', () => {
      this.#connected.delete(path)
      this.#lose(socket)
    })
  }

  #hear(news: News, socket: Socket): void {
    if (news.type === 'ended') return this.#end(news.card, news.outcome)
    if (news.type === 'asked') {
      this.#entries.set(news.card.id, { card: news.card, socket, decided: false })
      this.emit('asked', news.card)
      return
    }
    const entry = this.#entries.get(news.id)
    if (!entry) return
    entry.decided = true
    if (!entry.verdict) this.emit('left', entry.card)
  }

  /** A server's changes end with it. One that anyone may have approved may also have been made. */
  #lose(socket: Socket): void {
    const lost = [...this.#entries.values()].filter((entry) => entry.socket === socket)
    // All go first, or each in turn would take the screen.
    for (const { card } of lost) this.#entries.delete(card.id)
    for (const { card, decided, verdict } of lost) {
      const inDoubt = decided || verdict?.type === 'approve'
      this.emit('ended', card, inDoubt ? UNKNOWN : { type: 'withdrawn' }, undefined)
    }
  }

  #end(card: Card, outcome: Outcome): void {
    const verdict = this.#entries.get(card.id)?.verdict
    this.#entries.delete(card.id)
    this.emit('ended', card, outcome, verdict)
  }
}

function isWaiting({ decided, verdict }: Entry): boolean {
  return !decided && !verdict
}
