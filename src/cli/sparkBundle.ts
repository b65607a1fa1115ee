/** Makes the one file that executors run: a pipeline, all that it imports, and the plan of the job. */
import * as Path from "node:path"
import type * as Esbuild from "esbuild"
import type { Plan } from "../internal/run/spark/plan.ts"
import { bundle, isOurs, resolveOurs } from "./compile.ts"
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
  const folder = Path.dirname(entry)
  const contents = `
    import { task } from ${JSON.stringify(Path.join(host.root, "dist/src/internal/run/spark/task.js"))}
    import exported from ${JSON.stringify(entry)}
    await task(exported.default ?? exported, ${JSON.stringify(plan)})`
  const options = { stdin: { contents, resolveDir: folder }, target: "node20" }
  return (await bundle(folder, options, "import.meta.url", oneCopy(host), host)).code
}
