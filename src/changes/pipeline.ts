const underWay = new Set<Promise<unknown>>()

/** A server that is ending waits for this, so that no write is cut off. */
export async function writesFinished(): Promise<void> {
  await Promise.allSettled(underWay)
}
