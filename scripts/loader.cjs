#!/usr/bin/env node
// Becomes dist/cli.js. It runs the bundle's chunks from the bytecode that the build saved for this
// Node, which takes a third off the start. With any other Node, V8 compiles them as usual.
const { existsSync, readFileSync } = require('node:fs')
const path = require('node:path')
const { Script } = require('node:vm')

const saved = path.join(
  __dirname,
  `bytecode-${process.version}-${process.platform}-${process.arch}`,
)
const chunks = new Map()

function load(name) {
  if (!name.startsWith('./')) return require(name)
  if (!chunks.has(name)) {
    const [filename, bytecode] = [path.join(__dirname, name), path.join(saved, name)]
    const cachedData = existsSync(bytecode) ? readFileSync(bytecode) : undefined
    const script = new Script(readFileSync(filename, 'utf8'), { filename, cachedData })
    chunks.set(name, { exports: {} })
    script.runInThisContext()(chunks.get(name), load, filename)
  }
  return chunks.get(name).exports
}

load('./main.js')
