interface Line {
  time: number
  /** As bytes, because a slice of a string would keep its whole chunk of the log in memory. */
  bytes: Buffer
}

/** The newest lines of any number of logs, in no more memory than twice what is returned. */
export class LogTail {
  added = 0
  private lines: Line[] = []
  private size = 0
  private readonly mostLines: number
  private readonly mostBytes: number

  constructor(mostLines: number, mostBytes: number) {
    this.mostLines = mostLines
    this.mostBytes = mostBytes
  }

  /** Lines with the same time stay in the order that they were added in. */
  add(time: number, text: string): void {
    const bytes = Buffer.from(text)
    this.lines.push({ time, bytes })
    this.size += bytes.length + 1
    this.added++
    if (this.lines.length > 2 * this.mostLines || this.size > 2 * this.mostBytes) this.trim()
  }

  /** Oldest first. */
  newest(): string[] {
    this.trim()
    return this.lines.map(({ bytes }) => bytes.toString())
  }

  private trim(): void {
    this.lines.sort((a, b) => a.time - b.time)
    let dropped = 0
    for (const { bytes } of this.lines) {
      if (this.lines.length - dropped <= this.mostLines && this.size <= this.mostBytes) break
      this.size -= bytes.length + 1
      dropped++
    }
    this.lines = this.lines.slice(dropped)
  }
}
