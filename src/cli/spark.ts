/** `linemill spark`. */
import * as os from "node:os"
import * as Path from "node:path"
import type { PlatformError } from "@effect/platform/Error"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import { Job } from "../index.ts"
import { Lines } from "../internal/execute/collector.ts"
import { isStdin } from "../internal/io/input.ts"
import { isStdout } from "../internal/io/output.ts"
import { statIfPresent } from "../internal/io/paths.ts"
import type { Engine } from "../internal/run/engine.ts"
import { setupOf } from "../internal/run/parts.ts"
import { findFiles } from "../internal/run/preflight.ts"
import { outputSyntax } from "../internal/execute/pipeline.ts"
import { manifestIn, publish, reports, workFolder } from "../internal/run/spark/folder.ts"
import { exitCodes } from "./exit.ts"
import type { Host } from "./host.ts"
import { requireKeyed } from "./jobs.ts"
import type { Loaded } from "./load.ts"
import type { Flags } from "./options.ts"
import { run } from "./run.ts"
import { bundleTask } from "./sparkBundle.ts"
import { submit } from "./sparkSubmit.ts"
import { traceable } from "./stack.ts"

/** Unless Spark is told a number of partitions, there is at least one for this much input. */
const PARTITION_BYTES = 256 << 20

export interface Request {
  readonly name: string
  readonly loaded: Loaded
  readonly paths: ReadonlyArray<string>
  readonly flags: Flags & { readonly output: string }
  readonly submitOptions: ReadonlyArray<string>
}

const refuse = (message: string): Job.Refused => new Job.Refused({ message })

/** Tasks open these paths themselves, on other machines, and again if they are retried. */
const checkPaths = (
  inputs: ReadonlyArray<string>,
  folder: string
): Effect.Effect<void, Job.Refused | PlatformError, FileSystem> =>
  Effect.gen(function* () {
    if (inputs.length === 0) return yield* refuse("spark needs an input file before --")
    const url = [...inputs, folder].find((path) => /^[a-z][a-z\d+.-]*:\/\//i.test(path))
    if (url) return yield* refuse(`${url} is a URL: spark takes paths that every executor has mounted`)
    for (const path of inputs) {
      const type = isStdin(path) ? "FIFO" : (yield* statIfPresent(path))?.type
      // A missing file or a folder is dealt with as in any other run.
      if (type !== undefined && type !== "File" && type !== "Directory")
        return yield* refuse(`spark reads regular files only, and ${path} is not one`)
    }
    if (isStdout(folder)) return yield* refuse("spark writes a folder, and cannot write to stdout")
    if (yield* statIfPresent(folder)) return yield* refuse(`${folder} already exists: remove it, or name a new folder`)
  })

export const spark = (
  { flags, loaded, name, paths: given, submitOptions }: Request,
  host: Host
): Effect.Effect<number, unknown, FileSystem> =>
  Effect.gen(function* () {
    const { compiled, pipeline } = loaded
    yield* requireKeyed(pipeline, "spark")
    yield* checkPaths(given, flags.output)
    const rejects = flags.rejects?.slice(-1) ?? []
    const [paths = []] = (yield* findFiles([given], { rejects, sources: compiled?.files })).paths
    if (rejects.some((path) => Path.resolve(path) === Path.resolve(flags.output)))
      return yield* refuse(`the rejects file ${rejects[0]} has the name of the output folder`)
    const work = yield* workFolder(flags.output)

    const engine: Engine = ({ options, tally }) =>
      Effect.gen(function* () {
        const setup = setupOf(options)
        const entry = compiled ? Path.resolve(name) : Path.join(host.root, `dist/pipelines/${name}.js`)
        const inputs = paths.map((source) => ({ source, path: Path.resolve(source) }))
        const code = yield* Effect.tryPromise({
          try: () => bundleTask(entry, { inputs, compression: flags.compression, setup, folder: work }, host),
          catch: (error) => refuse(`${name} cannot be bundled into one file: ${String(error)}`)
        })
        const task = Path.join(work, "task.mjs")
        yield* (yield* FileSystem).writeFileString(task, traceable(code, compiled?.files ?? []))

        const driver = Path.join(host.root, "dist/driver.py")
        const partitions = Math.ceil((tally.totalBytes ?? 0) / PARTITION_BYTES)
        const own = [driver, task, `${paths.length}`, `${partitions}`, manifestIn(work)]
        yield* submit(["--name", `linemill ${pipeline.name}`, ...submitOptions, ...own], manifestIn(work), host)
        return yield* reports(work, tally)
      })

    // The outputs stay in the tasks' files: only the reports come through this process.
    const code = yield* run("run", loaded, paths, { ...flags, output: os.devNull }, engine)
    if (code === exitCodes.done || code === exitCodes.skipped)
      yield* publish(work, new Lines(outputSyntax(pipeline.output)).take(), flags.output)
    return code
  }).pipe(Effect.scoped)
