// Builds dist/: the library as plain modules with declarations, and the command as one bundle that starts fast.
import { execFileSync } from "node:child_process"
import { chmodSync, copyFileSync, rmSync, writeFileSync } from "node:fs"
import { createRequire } from "node:module"
import { devNull } from "node:os"
import { dirname, join } from "node:path"
import { build } from "esbuild"

const require = createRequire(import.meta.url)
const node = (...args) => execFileSync(process.execPath, args, { stdio: "inherit" })

/** A plain run needs few of the built-in modules that the bundle imports, so each is loaded when it is first used. */
const lazyBuiltins = {
  name: "lazy built-ins",
  setup: ({ onLoad, onResolve }) => {
    onResolve(
      { filter: /^node:(child_process|crypto|module|net|os|process|tty|v8|vm|worker_threads|zlib)$/ },
      ({ namespace, path }) => (namespace === "lazy" ? { path, external: true } : { path, namespace: "lazy" })
    )
    onLoad({ filter: /^/, namespace: "lazy" }, ({ path }) => {
      if (path === "node:process") return { contents: "module.exports = process" }
      const names = JSON.stringify(Object.keys(require(path)))
      const lazily = `{ enumerable: true, get: () => require("${path}")[name] }`
      return { contents: `for (const name of ${names}) Object.defineProperty(exports, name, ${lazily})` }
    })
  }
}

rmSync("dist", { recursive: true, force: true })
const typescript = require.resolve("typescript/package.json")
node(join(dirname(typescript), require(typescript).bin.tsc), "-p", "tsconfig.build.json", "--noCheck")

await build({
  stdin: { contents: 'export { main } from "./main.ts"; export { work } from "./worker.ts"', resolveDir: "src/cli" },
  outfile: "dist/command.cjs",
  bundle: true,
  platform: "node",
  target: "node20",
  format: "cjs",
  mainFields: ["module", "main"],
  minifyWhitespace: true,
  minifySyntax: true,
  // The launcher evaluates the bundle as a function of `require`.
  banner: { js: '(function (require) { "use strict"; const module = { exports: {} };' },
  footer: { js: "return module.exports })" },
  plugins: [lazyBuiltins],
  logLevel: "warning"
})

copyFileSync("src/cli/launcher.cjs", "dist/linemill.cjs")
chmodSync("dist/linemill.cjs", 0o755)
copyFileSync("src/cli/workerLauncher.cjs", "dist/worker.cjs")
copyFileSync("src/internal/spark/driver.py", "dist/driver.py")

// V8 compiles functions when they are first called, so the code is kept after a run.
writeFileSync("dist/command.cache", "")
const { command, host, script } = require("../dist/linemill.cjs")
await command.main(["run", "sushi", "fixtures/sushi/sample-1.in", "-o", devNull], host)
writeFileSync("dist/command.cache", script.createCachedData())
