// Makes a bare clone ready to run. It can use nothing but Node: no package is installed yet.
import { execFileSync } from 'node:child_process'
import { statSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

const root = fileURLToPath(new URL('..', import.meta.url))
const modified = (file) => statSync(join(root, file), { throwIfNoEntry: false })?.mtimeMs ?? 0

if (modified('node_modules/.package-lock.json') < modified('package-lock.json')) {
  console.error('Installing packages…')
  // An npm that runs this script passes its own flags on, and `prepare` would run it again.
  const here = ['--global=false', '--location=project', `--prefix=${root}`, '--dry-run=false']
  const quietly = ['--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error']
  execFileSync('npm', ['ci', '--include=dev', ...here, ...quietly], {
    cwd: root,
    stdio: ['ignore', process.stderr, 'inherit'],
  })
}
await import('./bundle.js')
