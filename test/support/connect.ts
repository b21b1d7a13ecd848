// An assistant: the SDK's own client, talking to the built `lumovi mcp`.
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js'
import type { RequestOptions } from '@modelcontextprotocol/sdk/shared/protocol.js'
import { parse } from 'yaml'
import { atEnd } from './cleanup.ts'
import { makeHome } from './home.ts'
import { cliPath, type Launch } from './lumovi.ts'

export interface ConnectOptions extends Launch {
  clientName?: string
  /** What follows `lumovi mcp`. */
  args?: string[]
}

export interface Answer {
  text: string
  isError: boolean
  /** The text, read as YAML. */
  readonly data: any
}

export type Assistant = Awaited<ReturnType<typeof connect>>

export async function connect(options: ConnectOptions = {}) {
  const { home = makeHome(), clientName = 'claude-code', args = [], env } = options
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [cliPath, 'mcp', ...args],
    env: { ...home.env, ...env } as Record<string, string>,
    stderr: 'pipe',
  })
  let stderr = ''
  transport.stderr?.on('data', (chunk) => (stderr += chunk))
  const client = new Client({ name: clientName, version: '1.0.0' })
  atEnd(() => client.close())
  await client.connect(transport).catch((cause: unknown) => {
    throw new Error(`lumovi mcp didn't start: ${stderr}`, { cause })
  })

  return {
    client,
    home,
    pid: transport.pid!,
    stderr: (): string => stderr,
    close: (): Promise<void> => client.close(),
    /** `request` takes `signal`, to cancel, and `onprogress`. */
    call: async (name: string, input: Record<string, unknown> = {}, request?: RequestOptions) =>
      answerOf(await client.callTool({ name, arguments: input }, undefined, request)),
  }
}

function answerOf(result: Record<string, unknown>): Answer {
  const text = (result.content as { text: string }[]).map((part) => part.text).join('\n')
  const isError = result.isError === true
  return {
    text,
    isError,
    get data() {
      if (isError) throw new Error(`Expected data, but the tool answered with an error: ${text}`)
      return parse(text)
    },
  }
}
