/** Turns a user's TypeScript or JavaScript file, with the files that it imports, into one ES module. */
import * as fs from "node:fs"
import * as modules from "node:module"
import * as Path from "node:path"
import { pathToFileURL } from "node:url"
import * as vm from "node:vm"
import type * as Esbuild from "esbuild"
import * as linemill from "../index.ts"
import { bundle, requireFrom, SCOPE_OF } from "./bundle.ts"
import { RUNNING_COPY } from "./evaluate.ts"
import type { Host } from "./host.ts"
import { isInstalled, mayImportOurs, resolve } from "./resolve.ts"

export interface Compiled {
  /** With an inline source map. */
  readonly code: string
  /** The user's own files. */
  readonly files: ReadonlyArray<string>
  /** Whether anything that Node loads for it may import linemill or effect. */
  readonly needsModules: boolean
}

const running = `globalThis[Symbol.for("${RUNNING_COPY}")]`

/** Copies of the namespaces, because calls through a bundler's getters are slower. */
const runningCopy = Object.keys(linemill)
  .map((name) => `export const ${name} = { ...${running}.linemill.${name} }`)
  .join("\n")

/** Leaves packages where they are installed. What Node would not find is esbuild's, such as an alias in tsconfig.json. */
const packages = (host: Host, needModules: () => void): Esbuild.Plugin => ({
  name: "packages",
  setup: (build) => {
    build.onResolve({ filter: /^/ }, async ({ importer, kind, path, pluginData, resolveDir }) => {
      if (pluginData === host || kind === "entry-point") return undefined
      if (modules.isBuiltin(path) || /^(file|data):/.test(path)) return { path, external: true }
      if (path === "linemill") return { path, namespace: "running" }
      const isRequired = kind === "require-call"
      const byNode = /[?#]/.test(path.slice(1)) ? undefined : resolve(path, importer, isRequired, host)
      const found = byNode?.path ?? (await build.resolve(path, { kind, resolveDir, pluginData: host })).path
      // It fails only if it is reached.
      if (found === "" && kind === "dynamic-import")
        return { path: path.startsWith(".") ? new URL(path, pathToFileURL(importer)).href : path, external: true }
      if (modules.isBuiltin(found)) return { path: found, external: true }
      if (!byNode?.isOurs && (/^[./]/.test(path) || !isInstalled(found))) return byNode && { path: found }
      if (byNode?.isOurs || mayImportOurs(found)) needModules()
      const url = pathToFileURL(found).href
      if (!isRequired) return { path: url, external: true }
      return byNode?.isOurs ? { path: url, namespace: "required" } : { path: found, external: true }
    })
    build.onLoad({ filter: /^/, namespace: "running" }, () => ({ contents: runningCopy }))
    // `require` would load effect's CommonJS build, a second copy.
    build.onLoad({ filter: /^/, namespace: "required" }, ({ path }) => {
      const url = JSON.stringify(path)
      return { contents: `export * from ${url}; import * as all from ${url}; export default all.default` }
    })
  }
})

const isCommonJs = (source: string): boolean => {
  try {
    vm.compileFunction(source, ["exports", "require", "module"])
    return /\b(exports|require)\b/.test(source)
  } catch {
    return false
  }
}

/** Node runs a CommonJS file itself, since in a bundle it would be strict, and could require only literal names. */
const commonJs: Esbuild.Plugin = {
  name: "CommonJS",
  setup: (build) => {
    build.onLoad({ filter: /\.c?js$/, namespace: "file" }, ({ path }) => {
      const source = fs.readFileSync(path, "utf8")
      if (!isCommonJs(source)) return undefined
      const names = Array.from(source.matchAll(/\brequire\(\s*["'`]([^"'`$]+)(?<!\.node)["'`]\s*\)/g), ([, name]) =>
        JSON.stringify(name)
      )
      // Within `try`, a name that does not resolve is left until it is required.
      const known = names.map(
        (name) => `${name}: () => { try { return require(${name}) } catch (error) { throw error } }`
      )
      return { contents: `${SCOPE_OF}(${JSON.stringify(path)}).run(module, { ${known.join()} })` }
    })
  }
}

export const compile = async (path: string, host: Host): Promise<Compiled> => {
  const entry = Path.resolve(path)
  const folder = Path.dirname(entry)
  let needsModules = false
  const { code, inputs } = await bundle(
    folder,
    { entryPoints: [entry], target: `node${process.versions.node}`, ignoreAnnotations: true },
    `${requireFrom(JSON.stringify(entry))} const ${SCOPE_OF} = ${running}.scopeOf;`,
    [packages(host, () => (needsModules = true)), commonJs],
    host
  )
  const files = inputs
    .filter((name) => !/^(running|required):/.test(name))
    .map((name) => Path.resolve(folder, name))
    .filter((file) => fs.existsSync(file))
  return { code, files, needsModules: needsModules || /linemill\$scope\d*\.import\(/.test(code) }
}
