// The ways to run Lumovi. Each has the context `demo`, which asks, and `open`, which allows.
import { once } from 'node:events'
import { type AddressInfo, connect, createServer, type Socket } from 'node:net'
import type { ClusterAccess } from '../../fixtures/cluster/index.ts'
import { type Home, makeHome } from '../home.ts'
import { type Person, seatPerson } from '../person.ts'
import { type Call, startOverHttp, startServer } from '../servers.ts'

export interface Mode {
  name: string
  home: Home
  call: Call
  person: Person
  /** The tools whose answer said that it left something unchecked, which flatters their time. */
  incomplete: Set<string>
  close(): Promise<unknown>
}

export async function startModes(cluster: ClusterAccess): Promise<Mode[]> {
  const far = await slowLink(cluster.server, 80)
  const start = async (name: string, reads = 'proxy', server = cluster.server): Promise<Mode> => {
    const settings = { reads, clusters: { open: { changes: 'allow' } } }
    const home = makeHome(cluster, { server }, settings, ['demo', 'open'])
    const lumovi = await (name === 'HTTP' ? startOverHttp(home) : startServer('Lumovi', home))
    const person = await seatPerson(home)
    const close = () => Promise.all([lumovi.close(), person.leave()])
    const incomplete = new Set<string>()
    const call: Call = async (tool, input) => {
      const answer = await lumovi.call(tool, input)
      if (/^couldNotCheck:|Not read in full/m.test(answer)) incomplete.add(tool)
      return answer
    }
    return { name, home, call, person, incomplete, close }
  }
  return Promise.all([
    start('stdio'),
    start('HTTP'),
    start('one-shot', 'one-shot'),
    start('+80 ms', 'proxy', far),
  ])
}

/** A loopback address for the server with a longer round trip, which TLS handshakes pay too. */
async function slowLink(server: string, roundTrip: number): Promise<string> {
  const carry = (from: Socket, to: Socket): void => {
    from.on('data', (chunk) => setTimeout(() => to.write(chunk), roundTrip / 2))
    from.on('close', () => setTimeout(() => to.end(), roundTrip / 2))
    from.on('error', () => to.destroy())
  }
  const link = createServer({ noDelay: true }, (near) => {
    const far = connect({ port: Number(new URL(server).port), host: '127.0.0.1', noDelay: true })
    carry(near, far)
    carry(far, near)
  })
  await once(link.listen(0, '127.0.0.1').unref(), 'listening')
  return `https://127.0.0.1:${(link.address() as AddressInfo).port}`
}
