// Writes each tool's definition into docs/tools.md, under its heading. `--check` only compares.
import { readFileSync, writeFileSync } from 'node:fs'
import { inputSchema } from '../src/mcp/parameters.ts'
import type { Tool } from '../src/mcp/tool.ts'
import { TOOLS } from '../src/mcp/tools/index.ts'
import type { JsonMap } from '../src/text/json.ts'

const PAGE = new URL('../docs/tools.md', import.meta.url)
const [START, END] = ['<!-- definition -->', '<!-- end -->']

function definition(tool: Tool): string {
  const { properties, required = [] } = inputSchema(tool)
  const rows = Object.entries(properties).map(
    ([name, schema]) =>
      `| \`${name}\` | ${required.includes(name) ? 'yes' : ''} | ${values(schema)} | ${(schema['description'] as string | undefined) ?? ''} |`,
  )
  const table =
    rows.length > 0 ? ['', '| Parameter | Needed | Takes | Notes |', '|-|-|-|-|', ...rows] : []
  return [START, `**${tool.title}.** ${tool.description}`, ...table, '', END].join('\n')
}

function values(schema: JsonMap): string {
  const bounds = {
    minimum: 'from',
    maximum: 'up to',
    maxLength: 'length up to',
    default: 'default',
  }
  const given = Object.entries(bounds).filter(([key]) => key in schema)
  return [
    schema['enum'] ?? schema['type'],
    ...given.map(([key, word]) => `${word} ${JSON.stringify(schema[key])}`),
  ]
    .flat()
    .join(', ')
}

const page = readFileSync(PAGE, 'utf8')
const current = TOOLS.reduce((text, tool) => {
  const section = new RegExp(`(?<=^### ${tool.name}\\n\\n)${START}[^]*?${END}`, 'm')
  if (!section.test(text))
    throw new Error(`docs/tools.md needs "### ${tool.name}", then ${START} and ${END}.`)
  return text.replace(section, () => definition(tool))
}, page)

if (!process.argv.includes('--check')) writeFileSync(PAGE, current)
else if (current !== page) {
  console.error('docs/tools.md is out of date: run `npm run docs`.')
  process.exitCode = 1
}
