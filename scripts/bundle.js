// Bundles src/ into dist/. Each command's heavy modules land in chunks that load only when it runs.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { build, transform } from 'esbuild'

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
  entryPoints: ['src/cli.ts'],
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

// esbuild splits only ES modules, and Node starts much sooner on CommonJS.
rmSync(join(root, 'dist'), { recursive: true, force: true })
mkdirSync(join(root, 'dist'))
writeFileSync(join(root, 'dist/package.json'), '{ "type": "commonjs" }\n')
const asCommonJs = { ...compact, format: 'cjs', supported: { 'dynamic-import': false } }
for (const { path, text } of outputFiles) {
  const { code } = await transform(text, { ...asCommonJs, banner: '"use strict";' })
  writeFileSync(path, code, { mode: code.startsWith('#!') ? 0o755 : 0o644 })
}

const packages = Object.values(metafile.outputs)
  .flatMap(({ inputs }) => Object.keys(inputs))
  .flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? [])
writeFileSync(
  join(root, 'dist/LICENSES.txt'),
  [...new Set(packages)]
    .map(noticeOf)
    .sort((a, b) => (a < b ? -1 : 1))
    .join('\n\n'),
)

function noticeOf(folder) {
  const read = (file) => readFileSync(join(root, folder, file), 'utf8').trim()
  const { name, version, license } = JSON.parse(read('package.json'))
  const files = readdirSync(join(root, folder)).filter((file) => /^(licen[cs]e|notice)/i.test(file))
  // A few packages have their licence only as the last section of their README.
  const texts =
    files.length > 0 ? files.map(read) : read('README.md').match(/^#* *Licen[cs]e\b[^]*/im)
  return [`== ${name} ${version} (${license}) ==`, ...(texts ?? [])].join('\n\n')
}
