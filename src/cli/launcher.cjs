#!/usr/bin/env node
// The build fills in `BUILD`.
const path = require("node:path")
const codeCache = require("./codeCache.cjs")

const args = process.argv.slice(2)
const subcommand = /^[a-z]+$/.test(args[0] ?? "") && !args.includes("--help") ? args[0] : "help"
const { load, save } = codeCache(path.join(__dirname, "command"), subcommand)
const command = load(`./${BUILD.entry}`)

const host = {
  root: path.dirname(__dirname),
  version: BUILD.version,
  bundled: true,
  load: (specifier, options) => import(specifier, options)
}

/** To end by the signal, rather than with a code, is what stops a calling script too. */
const end = (how) => {
  // A run that failed early has compiled little.
  if (how === 0 || how === 3) save()
  if (typeof how === "number") process.exit(how)
  process.kill(process.pid, how)
  // The first process of a container outlives a signal that it does not handle.
  process.exit(128 + require("node:os").constants.signals[how])
}

module.exports = { command, host }
if (require.main === module) {
  // Node ends a process whose work is waiting for nothing, as a pipeline's file can. That must not pass for success.
  process.once("beforeExit", () => {
    process.stderr.write("error: the command is waiting for a promise that can never settle\n")
    process.exit(70)
  })
  void command.main(args, host).then(end)
}
