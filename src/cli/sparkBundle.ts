/** Makes the one file that executors run: a pipeline, all that it imports, and the plan of the job. */
import * as Path from "node:path"
import type * as Esbuild from "esbuild"
import type { Plan } from "../internal/spark/plan.ts"
import { isOurs, ownLocations, resolveOurs } from "./compile.ts"
import type { Host } from "./host.ts"

/** One copy of linemill and of effect, whatever the user has installed. */
const oneCopy = (host: Host): Esbuild.Plugin => ({
  name: "one copy",
  setup: (build) => {
    build.onResolve({ filter: /^[^./]/ }, ({ path, pluginData }) =>
      pluginData === host || !isOurs(path) ? undefined : resolveOurs(build, path, host, host)
    )
  }
})

/** `entry` is the file whose default export is the pipeline. */
export const bundleTask = async (entry: string, plan: Plan, host: Host): Promise<string> => {
  const esbuild = await host.load<typeof Esbuild>("esbuild")
  const folder = Path.dirname(entry)
  const contents = `
    import { task } from ${JSON.stringify(Path.join(host.root, "dist/src/internal/spark/task.js"))}
    import exported from ${JSON.stringify(entry)}
    await task(exported.default ?? exported, ${JSON.stringify(plan)})`
  try {
    const { outputFiles } = await esbuild.build({
      stdin: { contents, resolveDir: folder },
      absWorkingDir: folder,
      outfile: "task.mjs",
      bundle: true,
      write: false,
      format: "esm",
      platform: "node",
      target: "node20",
      sourcemap: "inline",
      sourceRoot: folder,
      sourcesContent: false,
      logLevel: "silent",
      banner: { js: `const require = (await import("node:module")).createRequire(import.meta.url);` },
      plugins: [oneCopy(host), ownLocations(esbuild)]
    })
    return outputFiles[0]!.text
  } finally {
    await esbuild.stop()
  }
}
