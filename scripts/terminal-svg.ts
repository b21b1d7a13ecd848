// Draws a terminal emulator's screen, cell by cell, as SVG.
import type { IBufferCell, IBufferLine, Terminal } from '@xterm/headless'

export interface Theme {
  background: string
  text: string
  /** Black, red, green, yellow, blue, magenta, cyan and white. */
  colours: string[]
}

const CELL = { width: 8.4, height: 20 }
const MARGIN = 20
const FONT = "ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace"

export function terminalSvg(terminal: Terminal, theme: Theme): string {
  const { active } = terminal.buffer
  const all = Array.from({ length: terminal.rows }, (_, row) => active.getLine(active.baseY + row)!)
  const hasText = (line: IBufferLine) => line.translateToString().trim() !== ''
  const lines = all.slice(all.findIndex(hasText), all.findLastIndex(hasText) + 1)
  const width = Math.ceil(terminal.cols * CELL.width + 2 * MARGIN)
  const height = lines.length * CELL.height + 2 * MARGIN
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" font-family="${FONT}" font-size="14">`,
    `<rect width="${width}" height="${height}" rx="8" fill="${theme.background}"/>`,
    ...lines.flatMap((line, row) => runsOf(line, theme).flatMap((run) => draw(run, row))),
    '</svg>\n',
  ].join('\n')
}

interface Run {
  column: number
  cells: number
  text: string
  style: string
  background: string | undefined
}

/** Neighbouring cells that look alike. */
function runsOf(line: IBufferLine, theme: Theme): Run[] {
  const runs: Run[] = []
  for (let column = 0; column < line.length; column++) {
    const cell = line.getCell(column)!
    const { style, background } = styleOf(cell, theme)
    if (runs.at(-1)?.style !== style || runs.at(-1)?.background !== background) {
      runs.push({ column, cells: 0, text: '', style, background })
    }
    runs.at(-1)!.cells++
    if (cell.getWidth() > 0) runs.at(-1)!.text += cell.getChars() || ' '
  }
  return runs
}

function styleOf(cell: IBufferCell, theme: Theme): Pick<Run, 'style' | 'background'> {
  const ink = theme.colours[cell.getFgColor()] ?? theme.text
  const paper = theme.colours[cell.getBgColor()]
  const fill = cell.isInverse() ? (paper ?? theme.background) : ink
  return {
    style: `fill="${fill}"${cell.isBold() ? ' font-weight="bold"' : ''}${cell.isDim() ? ' opacity=".65"' : ''}`,
    background: cell.isInverse() ? ink : paper,
  }
}

/** Each text is stretched to its cells, so the columns line up in any reader's font. */
function draw({ column, cells, text, style, background }: Run, row: number): string[] {
  const size = (count: number) => +(count * CELL.width).toFixed(1)
  const top = MARGIN + row * CELL.height
  const words = text.trim()
  const before = text.length - text.trimStart().length
  const length = size(cells - (text.length - words.length))
  const escaped = words.replace(/[<>&]/g, (char) => `&#${char.charCodeAt(0)};`)
  const box = `<rect x="${MARGIN + size(column)}" y="${top}" width="${size(cells)}" height="${CELL.height}" fill="${background}"/>`
  const label = `<text x="${MARGIN + size(column + before)}" y="${top + 15}" textLength="${length}" xml:space="preserve" ${style}>${escaped}</text>`
  return [...(background ? [box] : []), ...(words ? [label] : [])]
}
