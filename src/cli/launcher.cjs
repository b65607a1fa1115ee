#!/usr/bin/env node
// Compiling the bundle is most of the start-up, so the build keeps V8's code for it. Another release of V8 refuses
// that code by itself, and compiles the source.
const fs = require("node:fs")
const path = require("node:path")
const vm = require("node:vm")

const filename = path.join(__dirname, "command.cjs")
const script = new vm.Script(fs.readFileSync(filename, "latin1"), {
  filename,
  cachedData: fs.readFileSync(path.join(__dirname, "command.cache"))
})

const host = {
  root: path.dirname(__dirname),
  version: require("../package.json").version,
  bundled: true,
  load: (specifier) => import(specifier)
}

const command = script.runInThisContext()(require)
module.exports = { script, command, host }
if (require.main === module) void command.main(process.argv.slice(2), host).then((code) => process.exit(code))
