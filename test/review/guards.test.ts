import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { eventually, KEYS, lumovi, openReview, readAWhile } from '../support/index.ts'
import { exists, scene } from './scene.ts'

const { terminal, askToApply, home } = await scene()
const { asks, beginApproval, paste, press, reject, sees } = terminal

/** Presses a harmless key until it shows: a busy machine may join it to those before it. */
const keysAreRead = () =>
  eventually(() => terminal.prompt().includes('Copied') || press('c').then(() => false))

/** A rejection that counts shows that nothing before it was an answer. */
async function stillWaits({ name, answer }: ReturnType<typeof askToApply>) {
  await reject(name, 'Only now')
  assert.match((await answer).text, '"Only now"')
  assert.not(await exists(name))
}

test('without a terminal it refuses, whatever is piped in', async () => {
  const change = askToApply()
  await asks(change.name)
  const { exitCode, stderr } = await lumovi(['review'], { home, input: 'a\n' })
  assert.is(exitCode, 1)
  assert.match(stderr, 'needs a terminal')
  await stillWaits(change)
})

test('Enter alone, a paste and a burst of keys approve nothing', async () => {
  const change = askToApply()
  await asks(change.name)
  await readAWhile()
  for (const keys of [KEYS.enter, '\x1b[200~a\r\x1b[201~', 'a\r', '\x1b[200~\x1b[201~a\rq']) {
    await press(keys)
    await asks(keys === KEYS.enter ? /q quit$/ : "Pasted text doesn't answer")
    await keysAreRead()
  }

  await press('a')
  await asks('Approve?')
  await paste('\r')
  await asks("Pasted text doesn't approve")
  await press('x')
  await asks('r reject')
  await stillWaits(change)
})

test('a paste that arrives key by key approves nothing', async () => {
  const change = askToApply()
  await asks(change.name)
  await readAWhile()
  for (const keys of ['\x1b[200~', 'a', '\r', '\x1b[201~']) await press(keys)
  await asks("Pasted text doesn't answer")
  await keysAreRead()
  await stillWaits(change)
})

test('an approval that began on one change never lands on the next', async () => {
  const first = askToApply()
  await asks(first.name)
  const second = askToApply()
  await beginApproval('1 of 2')
  first.withdraw()
  await asks(second.name)
  await readAWhile()
  await press(KEYS.enter)
  await keysAreRead()
  await stillWaits(second)
  assert.not(await exists(first.name))
})

test('a is ignored on a change that has only just come on screen', async () => {
  const first = askToApply()
  await asks(first.name)
  const second = askToApply()
  await asks('1 of 2')
  await readAWhile()
  // Sent as the new card is drawn, so that a busy machine can't make it late.
  const drawn = terminal.emulator.onWriteParsed(() => {
    if (!terminal.prompt().includes(second.name)) return
    drawn.dispose()
    void press('a')
  })
  first.withdraw()
  await asks('only just come on screen')
  await press(KEYS.enter)
  await asks(/q quit$/)
  await stillWaits(second)
})

test("the rest of a note whose change has gone isn't taken for keys", async () => {
  const first = askToApply()
  await asks(first.name)
  const second = askToApply()
  await asks('1 of 2')
  await press('r')
  await asks('Enter reject')
  first.withdraw()
  await asks(/no longer waits/)
  await sees(second.name)
  await readAWhile()
  for (const key of 'quota') await press(key)
  await press(KEYS.enter)
  await asks(/q quit$/)
  await stillWaits(second)
})

test('of two people who answer at once, one counts, and both are told the same', async () => {
  const other = await openReview(home)
  const { name, answer } = askToApply()
  await beginApproval(name)
  await other.asks(name)
  await other.press('r')
  await other.asks('Enter reject')
  await Promise.all([press(KEYS.enter), other.press(KEYS.enter)])

  const { isError } = await answer
  const told = isError ? `Rejected: Create ConfigMap ${name}` : new RegExp(`✓ Created .*${name}`)
  await Promise.all([sees(told), other.sees(told)])
  assert.is(await exists(name), !isError)
  const lines = home.activity().filter(({ title }) => title.endsWith(name))
  assert.equal(
    lines.map(({ outcome }) => outcome),
    isError ? ['rejected'] : ['started', 'made'],
  )
})

test.run()
