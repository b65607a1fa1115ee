/** Makes the one file that executors run: a pipeline and all that it imports. */
import * as Path from "node:path"
import { pathToFileURL } from "node:url"
import type * as Esbuild from "esbuild"
import { bundle, requireFrom } from "./bundle.ts"
import type { Host } from "./host.ts"
import { resolve } from "./resolve.ts"

/** One copy of linemill and of Effect 3, whatever the user has installed. */
const oneCopy = (host: Host): Esbuild.Plugin => ({
  name: "one copy",
  setup: (build) => {
    build.onResolve({ filter: /^[^./]/ }, ({ importer, kind, path }) => {
      const found = /^(linemill|effect|@effect\/)/.test(path) && resolve(path, importer, kind === "require-call", host)
      return found && found.isOurs ? { path: found.path, sideEffects: false } : undefined
    })
  }
})

/** `entry` is the file whose default export is the pipeline. */
export const bundleTask = async (entry: string, host: Host): Promise<string> => {
  const folder = Path.dirname(entry)
  const contents = `
    import { task } from ${JSON.stringify(Path.join(host.root, "dist/src/internal/run/spark/task.js"))}
    import exported from ${JSON.stringify(entry)}
    await task(exported.default ?? exported)`
  const options = {
    stdin: { contents, resolveDir: folder },
    target: "node20",
    // The engine for states on disk is native, so it is sought where linemill is installed, and then on NODE_PATH.
    define: { "import.meta.url": JSON.stringify(pathToFileURL(Path.join(host.root, "dist/task.js"))) },
    inject: [Path.join(host.root, "dist/src/cli/sparkScope.js")]
  }
  return (await bundle(folder, options, requireFrom("import.meta.url"), [oneCopy(host)], host)).code
}
