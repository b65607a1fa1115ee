/** `linemill spark`. */
import * as os from "node:os"
import * as Path from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import { Job } from "../index.ts"
import { Lines } from "../internal/execute/collector.ts"
import { outputSyntax } from "../internal/execute/pipeline.ts"
import { inputsOf } from "../internal/execute/plan.ts"
import { isStdout } from "../internal/io/output.ts"
import { isStdin, statOrNothing } from "../internal/io/paths.ts"
import { onSpark } from "../internal/run/spark/engine.ts"
import { publish, workFolder } from "../internal/run/spark/folder.ts"
import { fileIn } from "../internal/run/spark/spec.ts"
import { exitCodes, type Task } from "./exit.ts"
import type { Host } from "./host.ts"
import { mayEmit } from "./jobs.ts"
import type { Loaded } from "./load.ts"
import { named } from "./named.ts"
import type { Flags } from "./options.ts"
import { run } from "./run.ts"
import { bundleTask } from "./sparkBundle.ts"
import { submit } from "./sparkSubmit.ts"
import { traceable } from "./stack.ts"

export interface Request {
  readonly name: string
  readonly loaded: Loaded
  readonly paths: ReadonlyArray<string>
  readonly flags: Flags & { readonly output: string }
  readonly submitOptions: ReadonlyArray<string>
}

const refuse = (message: string): Job.Refused => new Job.Refused({ message })

/** Tasks open these paths themselves, on other machines, and again if they are retried. */
const checkPaths = (inputs: ReadonlyArray<string>, folder: string): Effect.Effect<void, Job.Refused> =>
  Effect.gen(function* () {
    const url = [...inputs, folder].find((path) => /^[a-z][a-z\d+.-]*:\/\//i.test(path))
    if (url) return yield* refuse(`${url} is a URL: spark takes paths that every executor has mounted`)
    for (const path of inputs) {
      const info = statOrNothing(path)
      // A missing file or a folder is dealt with as in any other run.
      if (isStdin(path) || (info && !info.isFile() && !info.isDirectory()))
        return yield* refuse(`spark reads regular files only, and ${path} is not one`)
    }
    if (isStdout(folder)) return yield* refuse("spark writes a folder, and cannot write to stdout")
    if (statOrNothing(folder)) return yield* refuse(`${folder} already exists: remove it, or name a new folder`)
  })

export const spark = ({ flags, loaded, name, paths, submitOptions }: Request, host: Host): Task =>
  Effect.gen(function* () {
    const { compiled, pipeline } = loaded
    if (paths.length === 0 && flags.input === undefined) return yield* refuse("spark needs an input file before --")
    const given = yield* named(pipeline, paths, flags)
    // Tables are read here, and may come from anywhere.
    const inputs = inputsOf(pipeline).flatMap((input) => given.input[input.name] ?? [])
    yield* checkPaths(inputs, flags.output)
    const clash = Object.values(given.rejects ?? {}).find((path) => Path.resolve(path) === Path.resolve(flags.output))
    if (clash) return yield* refuse(`the rejects file ${clash} has the name of the output folder`)
    const folder = yield* workFolder(flags.output)
    const fs = yield* FileSystem

    const engine = onSpark({
      folder,
      mayEmit: mayEmit(loaded),
      submit: (first, partitions) =>
        Effect.gen(function* () {
          const entry = compiled ? Path.resolve(name) : Path.join(host.root, `dist/pipelines/${name}.js`)
          const code = yield* Effect.tryPromise({
            try: () => bundleTask(entry, host),
            catch: (error) => refuse(`${name} cannot be bundled into one file: ${String(error)}`)
          })
          yield* fs.writeFileString(Path.join(folder, "task.mjs"), traceable(code, compiled?.files ?? []))
          const manifest = fileIn(folder, "manifest")
          yield* fs.remove(manifest, { force: true })
          const own = [Path.join(host.root, "dist/driver.py"), folder, first, `${partitions}`]
          yield* submit(["--name", `linemill ${pipeline.name}`, ...submitOptions, ...own], manifest)
        })
    })

    // The outputs stay in the tasks' files: only the reports come through this process.
    const code = yield* run("run", loaded, paths, { ...flags, output: os.devNull }, engine)
    if (code === exitCodes.done || code === exitCodes.skipped)
      yield* publish(folder, new Lines(outputSyntax(pipeline.output)).take(), flags.output)
    return code
  }).pipe(Effect.scoped)
