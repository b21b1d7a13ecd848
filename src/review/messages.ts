import type { Socket } from 'node:net'
import { createInterface } from 'node:readline'
import type { Card, Outcome, Verdict } from '../changes/card.ts'

/** From `lumovi mcp` to `lumovi review`. */
export type News =
  | { type: 'asked'; card: Card }
  | { type: 'decided'; id: string }
  | { type: 'ended'; card: Card; outcome: Outcome }

/** From `lumovi review` to `lumovi mcp`. */
export interface Reply {
  id: string
  verdict: Verdict
}

/** Messages are JSON, one a line. */
export function send(socket: Socket, message: News | Reply): void {
  socket.write(`${JSON.stringify(message)}\n`)
}

export function receive<T extends News | Reply>(
  socket: Socket,
  listener: (message: T) => void,
): void {
  createInterface({ input: socket })
    .on('error', () => socket.destroy())
    .on('line', (line) => {
      try {
        listener(JSON.parse(line) as T)
      } catch {
        socket.destroy()
      }
    })
}
