// Builds dist/: the library as a few modules with declarations, and the command as one bundle that starts fast.
// Rolldown leaves a `const` as it is, and V8 folds those into optimised code; esbuild would make each a `var`.
import { execFileSync } from "node:child_process"
import { chmodSync, copyFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { createRequire } from "node:module"
import { dirname, join, resolve } from "node:path"
import { build } from "rolldown"

const require = createRequire(import.meta.url)
const manifest = require("../package.json")
/** Packages with native code, which the command loads from where they are installed. */
const unbundled = ["esbuild", "lmdb"]
const node = (...args) => execFileSync(process.execPath, args, { stdio: "inherit" })

const modulesIn = (folder) =>
  readdirSync(folder).flatMap((name) => (name.endsWith(".ts") ? [`${folder}/${name.slice(0, -3)}`] : []))

/** Keeps `SortedMap` and the rest as true module namespaces. A bundler's are objects of getters, and slower to call. */
const trueNamespaces = {
  name: "true namespaces",
  resolveId: (specifier, importer) => {
    if (importer === resolve("src/index.ts")) return { id: specifier.replace(/\.ts$/, ".js"), external: true }
    return importer && specifier.endsWith("/index.ts") ? { id: "linemill", external: true } : null
  }
}

const LAZY = "\0lazy:"

/** A plain run needs few of the built-in modules that the bundle imports, so each is loaded when it is first used. */
const lazyBuiltins = {
  name: "lazy built-ins",
  resolveId: (specifier, importer) =>
    /^node:(assert|child_process|crypto|module|net|os|process|tty|v8|vm|worker_threads|zlib)$/.test(specifier) &&
    !importer.startsWith(LAZY) &&
    // Packages call this module itself, which the stand-in does not allow.
    !(specifier === "node:assert" && importer.includes("node_modules"))
      ? LAZY + specifier
      : null,
  load: (id) => {
    if (!id.startsWith(LAZY)) return null
    const path = id.slice(LAZY.length)
    if (path === "node:process") return "module.exports = process"
    // As the prototype, because the bundler copies a module's own properties at once.
    const get = `(_, name) => (name === "__esModule" ? undefined : require("${path}")[name])`
    return `module.exports = Object.create(new Proxy({}, { get: ${get} }))`
  }
}

/** Keeps out of the command's bundle what is large and seldom needed. */
const lighter = {
  name: "lighter",
  resolveId: (specifier, importer = "") => {
    const isError = specifier === "../Error.js" && /@effect[\\/]platform[\\/]/.test(importer)
    if (isError || specifier === "@effect/platform/Error") return resolve("src/cli/platformError.ts")
    if (!specifier.endsWith("/multi-byte.encodings.json")) return null
    copyFileSync(resolve(dirname(importer), specifier), "dist/encodings.json")
    return { id: "../dist/encodings.json", external: true }
  }
}

rmSync("dist", { recursive: true, force: true })
const typescript = require.resolve("typescript/package.json")
node(join(dirname(typescript), require(typescript).bin.tsc), "-p", "tsconfig.build.json", "--noCheck")

/** A pipeline whose state has changed shape ships with its upgrades, which wrap the example and stay out of it. */
const sourceOf = (name) => {
  const upgraded = name.replace(/^pipelines\//, "src/upgrades/")
  return `./${modulesIn("src/upgrades").includes(upgraded) ? upgraded : name}.ts`
}

const entries = [
  ...modulesIn("src"),
  ...modulesIn("pipelines"),
  "src/cli/entry",
  "src/cli/sparkScope",
  "src/internal/run/spark/task"
]
const library = await build({
  input: Object.fromEntries(entries.map((name) => [name, sourceOf(name)])),
  platform: "node",
  // Of @effect/platform the library needs a few small modules, and users need not install 40 MB for those.
  external: /^(?!@effect\/platform)[@a-z][^:]*$/,
  resolve: { mainFields: ["module", "main"] },
  plugins: [trueNamespaces],
  output: { dir: "dist", chunkFileNames: "shared/[name].js", minifyInternalExports: false }
})

const command = await build({
  input: "./src/cli/entry.ts",
  platform: "node",
  external: unbundled,
  resolve: { mainFields: ["module", "main"] },
  plugins: [lazyBuiltins, lighter],
  makeAbsoluteExternalsRelative: false,
  output: {
    dir: "dist/command",
    entryFileNames: "[name]-[hash].js",
    chunkFileNames: "[name]-[hash].js",
    // All that every run needs is one file, and what `import()` asks for is in others.
    codeSplitting: { groups: [{ name: "entry", tags: ["$initial"] }] },
    format: "cjs",
    dynamicImportInCjs: false,
    comments: false,
    minify: { compress: false, mangle: false, codegen: { asciiOnly: true } },
    // The launcher evaluates each file as a function.
    postBanner: '(function (exports, require, __filename) { "use strict";',
    postFooter: "})"
  }
})

const BUILD = { entry: command.output.find((file) => file.isEntry).fileName, version: manifest.version }
await build({
  input: "./src/cli/launcher.cjs",
  platform: "node",
  transform: { define: { BUILD: JSON.stringify(BUILD) } },
  output: { file: "dist/linemill.cjs", format: "cjs" }
})
chmodSync("dist/linemill.cjs", 0o755)
copyFileSync("src/cli/workerLauncher.cjs", "dist/worker.cjs")
copyFileSync("src/cli/watchdogThread.cjs", "dist/watchdog.cjs")
copyFileSync("src/internal/run/spark/driver.py", "dist/driver.py")

const edit = (file, change) => writeFileSync(file, change(readFileSync(file, "utf8")))

// The declarations compile without the optional peer, which only programs on its services have a use for.
for (const name of readdirSync("dist/src", { recursive: true }).filter((file) => file.endsWith(".d.ts")))
  edit(join("dist/src", name), (text) => text.replace(/^.*"@effect\/platform\b/gm, "// @ts-ignore\n$&"))

const bundledPackages = new Set(
  [...library.output, ...command.output]
    .flatMap((file) => file.moduleIds ?? [])
    .flatMap((id) => /^.*[\\/]node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/.exec(id)?.[0] ?? [])
)
const licenceOf = (folder) => {
  const { license, name } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"))
  const file = readdirSync(folder).find((own) => /^licen[cs]e/i.test(own))
  return `${name}\n\n${file ? readFileSync(join(folder, file), "utf8") : license}`
}
writeFileSync("dist/THIRD-PARTY-LICENSES", [...bundledPackages].map(licenceOf).toSorted().join("\n\n"))
