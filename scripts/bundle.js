// Bundles src/ into dist/. Each command's heavy modules land in chunks that load only when it runs.
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { build } from 'esbuild'

const root = fileURLToPath(new URL('..', import.meta.url))

rmSync(join(root, 'dist'), { recursive: true, force: true })
const { metafile } = await build({
  absWorkingDir: root,
  entryPoints: ['src/cli.ts'],
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  mainFields: ['module', 'main'],
  minifyWhitespace: true,
  minifySyntax: true,
  // It finds the programs that it ships next to its own files.
  external: ['node-notifier'],
  // The CommonJS packages in the bundle still call require.
  banner: {
    js: "import{createRequire as lumoviRequire}from'node:module';const require=lumoviRequire(import.meta.url);",
  },
  // write-file-atomic hashes it into its temporary names.
  define: { __filename: 'import.meta.url' },
  logLevel: 'warning',
  metafile: true,
})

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
