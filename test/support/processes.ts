import { execaSync } from 'execa'

/** The running processes whose command line holds a text, such as a home's own path. */
export function processesWith(text: string): { pid: number; command: string }[] {
  return execaSync('ps', ['-axww', '-o', 'pid=,args='])
    .stdout.split('\n')
    .filter((line) => line.includes(text))
    .map((line) => ({ pid: Number.parseInt(line), command: line.trim().replace(/^\d+ /, '') }))
}
