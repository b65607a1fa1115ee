/** Turns a user's TypeScript or JavaScript file, with the files that it imports, into one ES module. */
import * as fs from "node:fs"
import { createRequire, isBuiltin } from "node:module"
import * as Path from "node:path"
import { pathToFileURL } from "node:url"
import type * as Esbuild from "esbuild"
import * as linemill from "../index.ts"
import type { Host } from "./host.ts"

export interface Compiled {
  /** With an inline source map. */
  readonly code: string
  /** The user's own files. */
  readonly files: ReadonlyArray<string>
  /** Whether it imports any package besides `linemill` itself. */
  readonly usesPackages: boolean
}

/** Where compiled code finds the running copy of linemill. */
export const RUNNING_COPY = "linemill/running"

/** Copies of the namespaces, because calls through a bundler's getters are slower. */
const runningCopy = Object.keys(linemill)
  .map((name) => `export const ${name} = { ...globalThis[Symbol.for("${RUNNING_COPY}")].${name} }`)
  .join("\n")

export const isOurs = (specifier: string): boolean =>
  /^(linemill|effect|@effect\/platform(-node)?)(\/|$)/.test(specifier)

/** From linemill's folder. Node resolves linemill itself: in a checkout, esbuild would follow tsconfig.json to the sources. */
export const resolveOurs = async (
  build: Esbuild.PluginBuild,
  specifier: string,
  host: Host,
  pluginData: unknown
): Promise<{ path: string; errors: Array<Esbuild.Message> }> =>
  specifier.startsWith("linemill")
    ? { path: createRequire(Path.join(host.root, "package.json")).resolve(specifier), errors: [] }
    : build.resolve(specifier, { kind: "import-statement", resolveDir: host.root, pluginData })

/** Leaves packages where they are installed. Those that linemill itself uses resolve from its folder, so there is one copy. */
const packages = (host: Host, found: Set<string>): Esbuild.Plugin => ({
  name: "packages",
  setup: (build) => {
    build.onResolve({ filter: /^[^./]/ }, async ({ kind, path, pluginData, resolveDir }) => {
      if (pluginData === found || Path.isAbsolute(path)) return undefined
      if (isBuiltin(path) || path.startsWith("file:")) return { path, external: true }
      if (path === "linemill") return { path, namespace: "running" }
      const ours = isOurs(path)
      const resolved = await (ours
        ? resolveOurs(build, path, host, found)
        : build.resolve(path, { kind, resolveDir, pluginData: found }))
      // Such as an alias in the user's tsconfig.json.
      if (resolved.errors.length > 0 || !(ours || resolved.path.split(Path.sep).includes("node_modules")))
        return undefined
      found.add(path)
      const url = pathToFileURL(resolved.path).href
      if (kind !== "require-call") return { path: url, external: true }
      return ours ? { path: url, namespace: "required" } : { path: resolved.path, external: true }
    })
    build.onLoad({ filter: /^/, namespace: "running" }, () => ({ contents: runningCopy }))
    // `require` would load effect's CommonJS build, a second copy.
    build.onLoad({ filter: /^/, namespace: "required" }, ({ path }) => {
      const url = JSON.stringify(path)
      return { contents: `export * from ${url}; import * as all from ${url}; export default all.default` }
    })
  }
})

/** Lets each file still find what lies beside it. */
const ownLocations = (esbuild: typeof Esbuild): Esbuild.Plugin => ({
  name: "locations",
  setup: (build) => {
    build.onLoad({ filter: /\.[cm]?[jt]s$/, namespace: "file" }, async ({ path }) => {
      const source = fs.readFileSync(path, "utf8")
      if (!/import\.meta|__dirname|__filename/.test(source)) return undefined
      const [file, folder] = [JSON.stringify(path), JSON.stringify(Path.dirname(path))]
      const define = {
        "import.meta.url": JSON.stringify(pathToFileURL(path).href),
        "import.meta.filename": file,
        "import.meta.dirname": folder,
        __filename: file,
        __dirname: folder
      }
      const loader = path.endsWith("ts") ? "ts" : "js"
      return {
        contents: (await esbuild.transform(source, { define, loader, sourcefile: path, sourcemap: "inline" })).code
      }
    })
  }
})

/** One ES module in memory, with an inline source map whose paths start from `folder`. */
export const bundle = async (
  folder: string,
  options: Pick<Esbuild.BuildOptions, "entryPoints" | "stdin" | "target">,
  /** An expression for the file that `require` resolves from. */
  requireFrom: string,
  resolver: Esbuild.Plugin,
  host: Host
): Promise<{ code: string; inputs: Array<string> }> => {
  const esbuild = await host.load<typeof Esbuild>("esbuild")
  try {
    const { metafile, outputFiles } = await esbuild.build({
      ...options,
      absWorkingDir: folder,
      outfile: "pipeline.mjs",
      bundle: true,
      write: false,
      metafile: true,
      format: "esm",
      platform: "node",
      sourcemap: "inline",
      sourceRoot: folder,
      sourcesContent: false,
      logLevel: "silent",
      banner: { js: `const require = (await import("node:module")).createRequire(${requireFrom});` },
      plugins: [resolver, ownLocations(esbuild)]
    })
    return { code: outputFiles[0]!.text, inputs: Object.keys(metafile.inputs) }
  } finally {
    await esbuild.stop()
  }
}

export const compile = async (path: string, host: Host): Promise<Compiled> => {
  const entry = Path.resolve(path)
  const folder = Path.dirname(entry)
  const found = new Set<string>()
  const options = { entryPoints: [entry], target: `node${process.versions.node}` }
  const { code, inputs } = await bundle(folder, options, JSON.stringify(entry), packages(host, found), host)
  const files = inputs.filter((name) => !/^(running|required):/.test(name)).map((name) => Path.resolve(folder, name))
  return { code, files, usesPackages: found.size > 0 }
}
