#!/usr/bin/env node
import { Builtins, Cli } from 'clipanion'
import { version } from '../package.json'

const cli = Cli.from([Builtins.HelpCommand, Builtins.VersionCommand], {
  binaryName: 'lumovi',
  binaryLabel: 'Lumovi',
  binaryVersion: version,
})

await cli.runExit(process.argv.slice(2))
