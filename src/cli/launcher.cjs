#!/usr/bin/env node
const command = require("./command/entry.cjs")

const host = {
  root: require("node:path").dirname(__dirname),
  version: require("../package.json").version,
  bundled: true,
  load: (specifier) => import(specifier)
}

/** To end by the signal, rather than with a code, is what stops a calling script too. */
const end = (how) => {
  if (typeof how === "number") process.exit(how)
  process.removeAllListeners(how).kill(process.pid, how)
  // The first process of a container outlives a signal that it does not handle.
  process.exit(128 + require("node:os").constants.signals[how])
}

module.exports = { command, host }
if (require.main === module) void command.main(process.argv.slice(2), host).then(end)
