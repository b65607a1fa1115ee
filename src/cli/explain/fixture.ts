/** Saves a shrunk input as a case. */
import * as fs from "node:fs"
import * as Path from "node:path"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Record from "effect/Record"
import { Diagnostic, type Explain, Job, type Pipeline } from "../../index.ts"
import { namesOf } from "../../internal/execute/plan.ts"
import { attempt } from "../../internal/io/errors.ts"
import { type CaseOptions, OPTIONS } from "../../internal/run/caseOptions.ts"
import { faultsOf } from "../../internal/run/cases.ts"

const checkFree = (paths: ReadonlyArray<string>): Effect.Effect<void, Job.Refused> => {
  const taken = paths.find((path) => fs.existsSync(path))
  return taken === undefined
    ? Effect.void
    : new Job.Refused({ message: `${taken} exists: give --fixture another name` })
}

const withResults = (path: string): Array<string> => [".in", OPTIONS, ".out", ".err"].map((ending) => path + ending)

export const checkFixture = (path: string): Effect.Effect<void, Job.Refused> =>
  path.endsWith("/") || path.endsWith(Path.sep)
    ? new Job.Refused({ message: `--fixture takes FOLDER/NAME, and ${path} has no name` })
    : checkFree(withResults(path))

/** With the results that `pipeline` gives, unless it throws. Gives the paths that it wrote. */
export const saveFixture = (
  path: string,
  pipeline: Pipeline.Any,
  shrunk: Explain.Shrunk["files"],
  { against, encoding, maxLineBytes, onError, params = {} }: Explain.ShrinkOptions
): Effect.Effect<Array<string>, unknown, FileSystem> =>
  Effect.gen(function* () {
    const [folder, name] = [Path.dirname(path), Path.basename(path)]
    const files = shrunk.filter(({ input }) => namesOf(pipeline).includes(input))
    const contents = new Map<string, Uint8Array | string>()
    const inputs = new Map<string, Array<string>>()
    for (const { bytes, input } of files) {
      const earlier = inputs.get(input) ?? []
      const file =
        files.length === 1 ? `${name}.in` : `${name}.${input}${earlier.length > 0 ? `.${earlier.length + 1}` : ""}.txt`
      inputs.set(input, [...earlier, file])
      contents.set(file, bytes)
    }
    const own = Record.filter(params, (_, param) => Object.hasOwn(pipeline.params ?? {}, param))
    const options: CaseOptions = {
      inputs: files.length === 1 ? undefined : Object.fromEntries(inputs),
      params: Record.isEmptyRecord(own) ? undefined : own,
      // A comparison goes on past bad lines, so its case must too.
      onError: onError ?? (against && "skip"),
      encoding,
      maxLineBytes
    }
    const text = JSON.stringify(options, undefined, 2)
    if (text !== "{}") contents.set(name + OPTIONS, `${text}\n`)

    const paths = [...contents.keys()].map((file) => Path.join(folder, file))
    yield* checkFree(paths)
    yield* attempt("write", path, () => {
      fs.mkdirSync(folder, { recursive: true })
      for (const [file, content] of contents) fs.writeFileSync(Path.join(folder, file), content, { flag: "wx" })
    })
    yield* Effect.catchAllCause(faultsOf(pipeline, folder, name, true), (cause) =>
      Cause.squash(cause) instanceof Diagnostic.PipelineThrew ? Effect.void : Effect.failCause(cause)
    )
    return [...paths, ...[".out", ".err"].map((ending) => path + ending).filter((result) => fs.existsSync(result))]
  })
