import {
  best,
  expectIn,
  type Figure,
  interleave,
  type Schedule,
  timed,
  tokensOf,
  type Turn,
} from '../measure.ts'
import { atMost, faster, type Verdict, within } from '../report.ts'
import type { Call } from '../servers.ts'
import type { Row } from './row.ts'
import * as ways from './ways.ts'

interface Race {
  name: string
  title: string
  ways: ways.Way[]
  schedule: Schedule
  judge(results: Record<'times' | 'tokens' | 'calls', Figure[]>): Verdict[]
}

const PEERS = ['Go', 'kubectl']
/** The Go peer allows itself five requests a second. These rests keep it below that. */
const PACED = { rounds: 15, warmUps: 5, pause: 100 }
const ours = (figures: Figure[]): Figure => best(figures, 'Lumovi')

const RACES: Race[] = [
  {
    name: 'list',
    title: 'List 100 pods',
    ways: ways.listOnePage(),
    schedule: PACED,
    judge: ({ times, tokens }) => [
      faster(ours(times), best(times, ...PEERS), 2),
      within(ours(tokens), best(tokens, ...PEERS), 0.75),
    ],
  },
  {
    name: 'all',
    title: 'List pods in all namespaces (Lumovi shows 100 rows and the total, the peers every row)',
    ways: ways.listEverything(),
    schedule: { rounds: 5, pause: 100 },
    judge: ({ times }) => [faster(ours(times), best(times, ...PEERS), 10)],
  },
  {
    name: 'problems',
    title: 'What is wrong in the whole cluster, with causes',
    ways: ways.findWhatIsWrong(),
    schedule: { rounds: 5, pause: 100 },
    judge: ({ times }) => [faster(ours(times), best(times, 'Go'), 4)],
  },
  {
    name: 'cause',
    title: 'From nothing to the cause of a crash loop in a 100-pod namespace',
    ways: ways.findTheCause(),
    schedule: { rounds: 5, pause: 200 },
    judge: ({ tokens, calls }) => [
      atMost(ours(calls), 1),
      within(ours(tokens), best(tokens, ...PEERS), 0.2),
    ],
  },
  {
    name: 'get',
    title: 'Get one object',
    ways: ways.getPods(1),
    schedule: { ...PACED, rounds: 30 },
    judge: ({ times }) => [
      within(ours(times), best(times, 'Go'), 1.5),
      faster(ours(times), best(times, 'kubectl'), 8),
    ],
  },
  {
    name: 'burst',
    title: '100 gets in a row, unpaced',
    ways: ways.getPods(100),
    schedule: { rounds: 3, warmUps: 0 },
    judge: ({ times }) => [faster(ours(times), best(times, ...PEERS), 5)],
  },
]

export const READ_ROWS = RACES.map((race): Row => ({
  ...race,
  async measure(bench) {
    const turns: Record<string, Turn> = {}
    const latest = new Map<string, { text: string; calls: number }>()
    for (const way of race.ways) {
      const server = await bench.server(way.server)
      turns[ways.labelOf(way)] = async () => {
        let calls = 0
        const counted: Call = (tool, input) => (calls++, server.call(tool, input))
        const { ms, result: text } = await timed(() => way.run(counted))
        expectIn(text, way.wanted)
        latest.set(ways.labelOf(way), { text, calls })
        return ms
      }
    }

    const times = await interleave(turns, race.schedule)
    const tokens = [...latest].map(([label, { text }]) => tokensOf(label, text))
    const calls = [...latest].map(([label, it]): Figure => ({
      label,
      unit: 'calls',
      samples: [it.calls],
    }))
    return { figures: [...times, ...tokens], verdicts: race.judge({ times, tokens, calls }) }
  },
}))
