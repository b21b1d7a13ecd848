// Bundles src/ into dist/. Each command's heavy modules land in chunks that load only when it runs.
import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { build } from 'esbuild'

const root = fileURLToPath(new URL('..', import.meta.url))

rmSync(join(root, 'dist'), { recursive: true, force: true })
await build({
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
  logLevel: 'warning',
})
