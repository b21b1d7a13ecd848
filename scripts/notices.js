import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'

/** The licences of the packages that an esbuild run bundled. */
export function noticesOf(metafile, root) {
  const folders = Object.values(metafile.outputs)
    .flatMap(({ inputs }) => Object.keys(inputs))
    .flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? [])
  return [...new Set(folders)]
    .map((folder) => noticeOf(join(root, folder)))
    .sort((a, b) => (a < b ? -1 : 1))
    .join('\n\n')
}

function noticeOf(folder) {
  const read = (file) => readFileSync(join(folder, file), 'utf8').trim()
  const { name, version, license } = JSON.parse(read('package.json'))
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file))
  // A few packages have their licence only as the last section of their README.
  const texts =
    files.length > 0 ? files.map(read) : read('README.md').match(/^#* *Licen[cs]e\b[^]*/im)
  return [`== ${name} ${version} (${license}) ==`, ...(texts ?? [])].join('\n\n')
}
