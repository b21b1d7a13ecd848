// An assistant that asks for changes, and a person who answers them.
import * as assert from 'uvu/assert'
import { connect, type ConnectOptions } from './connect.ts'
import { type HomeOptions, makeHome } from './home.ts'
import { reviewer } from './reviewer.ts'

type Input = Record<string, unknown>

export async function changing(options: HomeOptions & Omit<ConnectOptions, 'home'> = {}) {
  const home = makeHome(options)
  const assistant = await connect({ ...options, home })
  const person = reviewer(home)

  /** Calls a changing tool on `demo`, with a reason. */
  const request = (tool: string, input: Input, more?: Parameters<typeof assistant.call>[2]) =>
    assistant.call(tool, { cluster: 'demo', reason: 'A test needs it.', ...input }, more)

  /** Gives the card once it waits. */
  async function ask(tool: string, input: Input) {
    const answer = request(tool, input)
    const card = await person.next(answer)
    return {
      card,
      answer,
      approve: () => (person.approve(card), answer),
      reject: (note?: string) => (person.reject(card, note), answer),
    }
  }

  return {
    ...assistant,
    person,
    request,
    ask,
    /** Asks, approves, and expects it to be made. */
    async make(tool: string, input: Input) {
      const { card, approve } = await ask(tool, input)
      const { text, isError } = await approve()
      assert.not(isError, text)
      return { card, text }
    },
    /** Asks and rejects, and gives the card. */
    async preview(tool: string, input: Input) {
      const { card, reject } = await ask(tool, input)
      await reject()
      return card
    },
    /** Expects an error with nobody asked, and gives its text. */
    async refusal(tool: string, input: Input) {
      const asked = person.shown().then(() => ({ text: 'The person was asked.', isError: false }))
      const { text, isError } = await Promise.race([request(tool, input), asked])
      assert.ok(isError, text)
      return text
    },
  }
}

export const ALLOW = { clusters: { demo: { changes: 'allow' } } }

export function configMap(name: string, namespace: string, data: object, metadata = {}) {
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, namespace, ...metadata }, data }
}

/** The arguments of apply_manifest for an object. */
export function manifest(object: object, namespace?: string) {
  const { metadata } = object as { metadata: object }
  return { manifest: JSON.stringify({ ...object, metadata: { namespace, ...metadata } }) }
}
