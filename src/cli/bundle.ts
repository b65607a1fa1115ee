/** Bundles a user's files with esbuild, for this process or for Spark's executors. */
import * as fs from "node:fs"
import { createRequire } from "node:module"
import * as Path from "node:path"
import type * as Esbuild from "esbuild"
import type { Host } from "./host.ts"
import { conditions } from "./moduleScope.ts"

/** In bundled code, the function from a file's path to its `ModuleScope`. */
export const SCOPE_OF = "linemill$scopeOf"

export const requireFrom = (file: string): string =>
  `const require = (await import("node:module")).createRequire(${file});`

/** `import(` before anything but one plain string. */
const computedImport = /\bimport(?=\s*\((?!\s*("[^"]*"|'[^']*'|`[^`$]*`)\s*[,)]))/g

/** As long as `import`, so that columns stay. Where esbuild does not take it for a variable, it is changed back. */
const MARK = "\u0131mport"

const define = {
  "import.meta": "linemill$scope.meta",
  "require.resolve": "linemill$scope.require.resolve",
  __filename: "linemill$scope.file",
  __dirname: "linemill$scope.folder",
  [MARK]: "linemill$scope.import"
}

/** Lets each file still find what lies beside it. */
const ownScopes = (esbuild: typeof Esbuild, host: Host): Esbuild.Plugin => ({
  name: "scopes",
  setup: (build) => {
    build.onLoad({ filter: /\.[cm]?[jt]s$/, namespace: "file" }, async ({ path }) => {
      // Our own modules provide the scopes, so they can have none.
      if (path.startsWith(Path.join(host.root, "dist", Path.sep))) return undefined
      const source = fs.readFileSync(path, "utf8").replace(/^#!/, "//")
      const marked = source.replace(computedImport, MARK)
      if (marked === source && !/import\s*\.\s*meta|__dirname|__filename|require\.resolve/.test(source))
        return undefined
      const { code } = await esbuild.transform(marked, {
        define,
        banner: `var linemill$scope = ${SCOPE_OF}(${JSON.stringify(path)});`,
        loader: path.endsWith("ts") ? "ts" : "js",
        charset: "utf8",
        sourcefile: path,
        sourcemap: "inline"
      })
      // The words may have stood in comments alone.
      return code.includes("linemill$scope.") ? { contents: code.replaceAll(MARK, "import") } : undefined
    })
  }
})

/** One ES module in memory, with an inline source map whose paths start from `folder`. */
export const bundle = async (
  folder: string,
  options: Pick<Esbuild.BuildOptions, "define" | "entryPoints" | "ignoreAnnotations" | "inject" | "stdin" | "target">,
  /** Code that declares `require`. Either it or an injected module provides `SCOPE_OF`. */
  banner: string,
  plugins: ReadonlyArray<Esbuild.Plugin>,
  host: Host
): Promise<{ code: string; inputs: Array<string> }> => {
  // Node would scan its whole source for exports before an `import`.
  const esbuild: typeof Esbuild = createRequire(Path.join(host.root, "package.json"))("esbuild")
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
      conditions,
      sourcemap: "inline",
      sourceRoot: folder,
      sourcesContent: false,
      logLevel: "silent",
      banner: { js: banner },
      plugins: [...plugins, ownScopes(esbuild, host)]
    })
    return { code: outputFiles[0]!.text, inputs: Object.keys(metafile.inputs) }
  } finally {
    await esbuild.stop()
  }
}
