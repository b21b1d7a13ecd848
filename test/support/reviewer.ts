// Answers on the review socket, as `lumovi review` does. Tests of the prompt itself press keys.
import { EventEmitter, once } from 'node:events'
import { readdirSync } from 'node:fs'
import { createConnection, type Socket } from 'node:net'
import { join } from 'node:path'
import { eventually } from '../../fixtures/cluster/eventually.ts'
import type { Card, Outcome, Verdict } from '../../src/changes/card.ts'
import { type News, receive, send } from '../../src/review/messages.ts'
import { atEnd } from './cleanup.ts'
import type { Home } from './home.ts'

export function reviewer(home: Home) {
  const folder = join(home.path, 'run')
  const sockets = new Map<string, Socket>()
  const senders = new Map<string, Socket>()
  const unread: Card[] = []
  const cards: Card[] = []
  const events = new EventEmitter().setMaxListeners(0)
  const outcomes = new Map<string, Outcome>()

  function hear(socket: Socket, news: News) {
    if (news.type === 'ended') outcomes.set(news.card.id, news.outcome)
    if (news.type !== 'asked') return
    senders.set(news.card.id, socket)
    cards.push(news.card)
    unread.push(news.card)
    events.emit('card')
  }

  const poll = setInterval(() => {
    const names = readdirSync(home.path).includes('run') ? readdirSync(folder) : []
    for (const name of names.filter(
      (found) => found.startsWith('review-') && !sockets.has(found),
    )) {
      const socket = createConnection(join(folder, name))
      sockets.set(
        name,
        socket.on('close', () => sockets.delete(name)),
      )
      receive<News>(socket, (news) => hear(socket, news))
    }
  }, 25)
  const close = () => {
    clearInterval(poll)
    sockets.forEach((socket) => socket.destroy())
  }
  atEnd(close)
  const answer = (card: Card, verdict: Verdict) =>
    send(senders.get(card.id)!, { id: card.id, verdict })

  return {
    /** Every card shown so far. */
    cards,
    close,
    /** Settles when one more card is shown. */
    shown: () => once(events, 'card'),
    /** The next card. Given the call that asks, it fails at once if that ends without asking. */
    async next(asking?: Promise<{ text: string }>): Promise<Card> {
      let early: string | undefined
      asking?.then(({ text }) => (early = text), String)
      await eventually(() => unread.length > 0 || early !== undefined)
      if (unread.length === 0) throw new Error(`Nobody was asked: ${early}`)
      return unread.shift()!
    },
    approve: (card: Card, typedName = card.typedName) =>
      answer(card, { type: 'approve', typedName }),
    reject: (card: Card, note = '') => answer(card, { type: 'reject', note }),
    async outcome(card: Card): Promise<Outcome> {
      await eventually(() => outcomes.has(card.id))
      return outcomes.get(card.id)!
    },
  }
}

/** A card's diff as plain lines. */
export function diffOf(card: Card): string {
  return card.objects
    .flatMap(({ hunks }) => hunks)
    .flatMap(({ path, lines }) => [`${path}:`, ...lines.map(({ sign, text }) => `${sign} ${text}`)])
    .join('\n')
}
