import writeFileAtomic from 'write-file-atomic'
import { isMap } from 'yaml'
import { writablePath } from './home.ts'
import { parseSettings, settingsText } from './settings.ts'

/** A setting's path, and its new value. `undefined` removes it. */
export type Edit = readonly [path: readonly string[], value: unknown]

/** Changes settings in place, keeping the person's comments. A broken file is left alone. */
export function editSettings(...edits: Edit[]): void {
  const { document } = parseSettings(settingsText())
  if (!isMap(document.contents)) document.contents = document.createNode({ version: 1 })

  for (const [path, value] of edits) {
    if (value === undefined) {
      if (document.hasIn(path)) document.deleteIn(path)
      continue
    }
    for (let depth = 1; depth < path.length; depth++) {
      const parent = path.slice(0, depth)
      if (!isMap(document.getIn(parent))) document.setIn(parent, document.createNode({}))
    }
    document.setIn(path, value)
  }

  const text = document.toString({ lineWidth: 0 })
  parseSettings(text)
  writeFileAtomic.sync(writablePath('settings.yaml'), text, { mode: 0o600 })
}
