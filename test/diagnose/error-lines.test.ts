import fc from 'fast-check'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { errorLines } from '../../src/diagnose/causes/error-lines.ts'

const logs: [format: string, log: string, expected: string[]][] = [
  [
    'a Go panic',
    'listening\npanic: assignment to entry in nil map\n\ngoroutine 1 [running]:\nmain.load(0x0)\n\t/src/errors/main.go:14 +0x2c\nexit status 2',
    ['panic: assignment to entry in nil map'],
  ],
  [
    'a Python traceback',
    'Traceback (most recent call last):\n  File "app.py", line 3, in <module>\n    url = os.environ["DB"]\n          ~~~~~~~~~~^^^^^^\n    raise KeyError(key) from None\nKeyError: \'DB\'',
    ["KeyError: 'DB'"],
  ],
  [
    'a Java exception with a cause',
    'Exception in thread "main" java.lang.IllegalStateException: no pool\n\tat a.B.c(B.java:1)\nCaused by: java.net.ConnectException: Connection refused\n\tat a.B.d(B.java:2)\n\t... 12 more',
    [
      'Exception in thread "main" java.lang.IllegalStateException: no pool',
      'Caused by: java.net.ConnectException: Connection refused',
    ],
  ],
  [
    'a Node.js error',
    "node:internal/modules/cjs/loader:1148\n  throw err;\n  ^\n\nError: Cannot find module 'pg'\n    at Module._load (node:internal)\n  code: 'MODULE_NOT_FOUND',\n}\n\nNode.js v20.1.0",
    ["Error: Cannot find module 'pg'"],
  ],
  [
    'a Rust panic',
    "thread 'main' panicked at src/main.rs:2:5:\nPORT is not set\nnote: run with `RUST_BACKTRACE=1`",
    ["thread 'main' panicked at src/main.rs:2:5: PORT is not set"],
  ],
  [
    'a Ruby error',
    "app.rb:3:in `fetch': key not found: DB (KeyError)\n\tfrom app.rb:3:in `<main>'",
    ["app.rb:3:in `fetch': key not found: DB (KeyError)"],
  ],
  [
    'a .NET exception',
    'Unhandled exception. System.IO.FileNotFoundException: appsettings.json\n   at Program.Main()',
    ['Unhandled exception. System.IO.FileNotFoundException: appsettings.json'],
  ],
  [
    'JSON lines',
    '{"level":30,"msg":"no error so far"}\n{"level":50,"msg":"query failed","err":{"message":"timeout"}}\n{"level":30,"msg":"bye"}',
    ['ERROR query failed: timeout'],
  ],
  [
    'logfmt',
    'time=2026-01-02T10:00:00Z level=error msg="bad flag"\ntime=2026-01-02T10:00:01Z level=info msg="stopped" error=nil',
    ['level=error msg="bad flag"'],
  ],
  [
    'retries before a last word',
    '\u001b[31mERROR\u001b[0m try 1: no route to db\n\u001b[31mERROR\u001b[0m try 2: no route to db\nFATAL giving up',
    ['ERROR try 2: no route to db', 'FATAL giving up'],
  ],
  ['a shell', 'starting\nsh: 1: ./serve: not found', ['sh: 1: ./serve: not found']],
  [
    'a log with no known word for an error',
    'eins\nzwei\n接続できません',
    ['zwei', '接続できません'],
  ],
]

for (const [format, log, expected] of logs) {
  test(`the error is picked from ${format}`, () =>
    assert.equal(errorLines(log.split('\n')), expected))
}

test('a fatal line is found wherever it stands among ordinary ones', () => {
  const chatter = fc.array(fc.stringMatching(/^INFO [ -~]{0,60}[a-z]$/))
  fc.assert(
    fc.property(chatter, chatter, (before, after) => {
      assert.equal(errorLines([...before, 'FATAL: no disk', ...after]), ['FATAL: no disk'])
    }),
    { seed: 1 },
  )
})

test.run()
