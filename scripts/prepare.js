// npm runs this after an install in the clone, before a pack, and to install from a git URL.
import { lstatSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

await import('./ready.js')

// For `npm install -g git+URL`, npm prepares a temporary clone with a second `npm install`, which
// inherits `-g` and so links the clone into place. The package would be unpacked through that
// link, and be deleted with the clone. A folder has to stand there instead.
const { _PACOTE_NO_PREPARE_: isGitInstall, npm_config_global_prefix: prefix } = process.env
if (isGitInstall && prefix) {
  const place = join(prefix, 'lib/node_modules/lumovi')
  const root = fileURLToPath(new URL('..', import.meta.url))
  const isLink = lstatSync(place, { throwIfNoEntry: false })?.isSymbolicLink()
  if (isLink && realpathSync(place) === realpathSync(root)) {
    unlinkSync(place)
    mkdirSync(place)
  }
}
