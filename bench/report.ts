import { cpus, loadavg, totalmem, type } from 'node:os'
import colors from 'picocolors'
import { type Figure, median, quantile } from './measure.ts'

export interface Verdict {
  isMet: boolean
  text: string
}

export function faster(ours: Figure, theirs: Figure, times: number): Verdict {
  const ratio = median(theirs) / median(ours)
  const text = `${number(ratio)}× the speed of ${theirs.label} (target: ${times}× or more)`
  return { isMet: ratio >= times, text }
}

export function within(ours: Figure, theirs: Figure, times: number): Verdict {
  const ratio = median(ours) / median(theirs)
  const what = { ms: 'time', MB: 'memory' }[ours.unit as string] ?? ours.unit
  const text = `${ours.label}: ${ratio.toFixed(2)}× the ${what} of ${theirs.label} (target: ${times}× or less)`
  return { isMet: ratio <= times, text }
}

export function atMost(ours: Figure, most: number): Verdict {
  const text = `${ours.label}: ${number(median(ours))} ${ours.unit} (target: ${most} or less)`
  return { isMet: median(ours) <= most, text }
}

export function number(value: number): string {
  return value.toLocaleString('en', { maximumFractionDigits: value < 20 ? 1 : 0 })
}

export function printMachine(kubernetes: string): void {
  const processors = cpus()
  const facts = [
    `${processors.length} × ${processors[0]?.model}`,
    `${number(totalmem() / 2 ** 30)} GiB`,
    `${type()} ${process.arch}`,
    `Node ${process.version}`,
    `Kubernetes ${kubernetes}`,
    `load ${number(loadavg()[0]!)}`,
  ]
  console.log(facts.join(', '))
}

export function printHeading(title: string): void {
  console.log(`\n${colors.bold(title)}`)
}

export function printFigures(figures: Figure[]): void {
  for (const figure of figures) {
    const { label, unit, samples } = figure
    const quartiles = [0.25, 0.75].map((share) => number(quantile(figure, share))).join('–')
    const spread = samples.length > 1 ? colors.dim(`  ${quartiles}, n=${samples.length}`) : ''
    console.log(`  ${label.padEnd(40)}${number(median(figure)).padStart(9)} ${unit}${spread}`)
  }
}

export function printVerdicts(verdicts: Verdict[]): void {
  for (const { isMet, text } of verdicts)
    console.log(`  ${isMet ? colors.green('met   ') : colors.red('missed')}  ${text}`)
}

export function printRow(name: string, cells: string[]): void {
  console.log(`  ${name.padEnd(32)}${cells.map((cell) => cell.padStart(10)).join('')}`)
}
