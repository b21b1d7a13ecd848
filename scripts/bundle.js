// Bundles src/ into dist/. Each command's heavy modules land in chunks that load only when it runs.
import { cpSync, mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { setFlagsFromString } from 'node:v8'
import { Script } from 'node:vm'
import { build, transform } from 'esbuild'
import { noticesOf } from './notices.js'

const root = fileURLToPath(new URL('..', import.meta.url))
const compact = { platform: 'node', target: 'node20', minifyWhitespace: true, minifySyntax: true }

// The SDK loads and starts Ajv for every server, but uses it only for elicitation, which Lumovi
// never does: a client could answer that with no person.
const withoutAjv = {
  name: 'without-ajv',
  setup: ({ onLoad }) =>
    onLoad({ filter: /validation\/ajv-provider\.js$/ }, () => ({
      contents: 'export class AjvJsonSchemaValidator {}',
    })),
}

const { metafile, outputFiles } = await build({
  ...compact,
  absWorkingDir: root,
  entryPoints: { main: 'src/cli.ts' },
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  mainFields: ['module', 'main'],
  // Their builds as ES modules, from which unused code can be dropped.
  alias: {
    clipanion: './node_modules/clipanion/lib/advanced/index.mjs',
    yaml: './node_modules/yaml/browser/index.js',
  },
  // It finds the programs that it ships next to its own files.
  external: ['node-notifier'],
  plugins: [withoutAjv],
  logLevel: 'warning',
  metafile: true,
  write: false,
})

const dist = join(root, 'dist')
const saved = join(dist, `bytecode-${process.version}-${process.platform}-${process.arch}`)
rmSync(dist, { recursive: true, force: true })
mkdirSync(saved, { recursive: true })
cpSync(join(root, 'scripts/loader.cjs'), join(dist, 'cli.js'))
writeFileSync(join(dist, 'package.json'), '{ "type": "commonjs" }\n')
writeFileSync(join(dist, 'LICENSES.txt'), noticesOf(metafile, root))

// esbuild splits only ES modules, but only scripts can start from saved bytecode.
const asScript = {
  ...compact,
  format: 'cjs',
  supported: { 'dynamic-import': false },
  banner: '(function (module, require, __filename) { "use strict";',
  footer: '})',
}
for (const { path, text } of outputFiles) {
  const { code } = await transform(text, asScript)
  writeFileSync(path, code)
  writeFileSync(join(saved, basename(path)), bytecodeOf(code, basename(path)))
}

/** V8 would compile each function only on its first call, and so save next to nothing. */
function bytecodeOf(code, filename) {
  setFlagsFromString('--no-lazy')
  const script = new Script(code, { filename })
  setFlagsFromString('--lazy')
  return script.createCachedData()
}
