/** Fixtures: each case's input must give `<case>.out`, and `<case>.err` if it has bad lines. */
import { readdirSync } from "node:fs"
import * as Path from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Record from "effect/Record"
import { isDiagnostic } from "../diagnostic/errors.ts"
import { Refused } from "../diagnostic/Refused.ts"
import { render } from "../diagnostic/render.ts"
import type { Diagnostic } from "../diagnostic/types.ts"
import { Lines } from "../execute/collector.ts"
import { Executor } from "../execute/Executor.ts"
import { type AnyRunnable, outputSyntax } from "../execute/pipeline.ts"
import { namesOf } from "../execute/plan.ts"
import { openInput } from "../io/input.ts"
import { direct } from "../io/outlet.ts"
import { type Bytes, bytesOf } from "../io/streams.ts"
import { escapeControls } from "../text/escape.ts"
import { firstDifference } from "../text/firstDifference.ts"
import { type CaseOptions, OPTIONS, parseOptions } from "./caseOptions.ts"
import { delivery } from "./delivery.ts"
import { prepare } from "./job.ts"
import { feedFor } from "./parts.ts"
import { runner } from "./runner.ts"

/** Throws if there are none, since a suite of no tests would pass. */
export const caseNames = (folder: string): Array<string> => {
  const names = readdirSync(folder).flatMap((file) =>
    [".in", OPTIONS].flatMap((ending) => (file.endsWith(ending) ? [file.slice(0, -ending.length)] : []))
  )
  if (names.length > 0) return [...new Set(names)].toSorted()
  throw new Refused({ message: `${folder} has no cases: each is a file ending in .in or ${OPTIONS}` })
}

/** An `.err` file holds what the command prints, so a hint there names the flag. */
const report = (diagnostic: Diagnostic): string => {
  const hint = diagnostic.hint?.replace("`encoding`", "--encoding").replace("`maxLineBytes`", "--max-line-bytes")
  return render({ ...diagnostic, hint })
}

const resultsOf = (
  pipeline: AnyRunnable,
  folder: string,
  { compression, inputs = {}, onError, ...given }: CaseOptions
): Effect.Effect<{ out: Buffer; err: Buffer }, unknown, FileSystem> =>
  Effect.gen(function* () {
    const chunks: Array<Uint8Array> = []
    const reports: Array<string> = []
    // Reports name a file as the case does, so that they are the same from any folder.
    const bytes = (name: string): Bytes<never> =>
      bytesOf(Effect.map(openInput(Path.resolve(folder, name), { compression }), (file) => ({ ...file, name })))
    const note = (found: ReadonlyArray<Diagnostic>): Effect.Effect<void> =>
      Effect.sync(() => void reports.push(...found.map(report)))
    const skip = onError === "skip"
    const input = Record.map(inputs, (paths) => [paths].flat().map(bytes))

    yield* Effect.gen(function* () {
      const job = yield* prepare(pipeline, { ...given, input, onBadLines: skip ? note : undefined })
      const { options, plan, tally } = job
      const executor = new Executor(plan.machine, new Lines(outputSyntax(plan.output)), { guardsEveryStep: true, skip })
      const output = direct((batch) => Effect.sync(() => void chunks.push(batch)))
      const sent = delivery({ output, rejects: [] }, options, tally)
      yield* runner({ feed: yield* feedFor(job), executor, tally, delivery: sent })
    }).pipe(
      Effect.scoped,
      Effect.catchIf(isDiagnostic, (stop) => note([stop]))
    )
    return { out: Buffer.concat(chunks), err: Buffer.from(reports.join("\n")) }
  })

/** What is wrong with one case, if anything. With `update` its results are written instead. */
export const faultsOf = (
  pipeline: AnyRunnable,
  folder: string,
  name: string,
  update: boolean
): Effect.Effect<Array<string>, unknown, FileSystem> =>
  Effect.gen(function* () {
    const fs = yield* FileSystem
    const has = (file: string): Effect.Effect<boolean, unknown> => fs.exists(Path.join(folder, file))
    const textOf = (file: string): Effect.Effect<string, unknown> =>
      Effect.map(fs.readFile(Path.join(folder, file)), (bytes) => Buffer.from(bytes).toString())
    const options = (yield* has(name + OPTIONS))
      ? yield* parseOptions(name + OPTIONS, yield* textOf(name + OPTIONS))
      : {}
    const first = (yield* has(`${name}.in`)) ? { [namesOf(pipeline)[0]!]: `${name}.in` } : {}
    const inputs = { ...first, ...options.inputs }
    const lacking = namesOf(pipeline).filter((own) => !Object.hasOwn(inputs, own))
    if (lacking.length > 0)
      return yield* new Refused({
        message: `${name}${OPTIONS} must give a file for ${lacking.join(" and for ")}, in "inputs"`
      })

    const results = yield* resultsOf(pipeline, folder, { ...options, inputs })
    const isClean = results.err.length === 0
    const faults: Array<string> = []
    for (const [extension, actual] of Object.entries(results)) {
      const file = `${name}.${extension}`
      const path = Path.join(folder, file)
      const exists = yield* has(file)
      if (update) yield* extension === "err" && isClean ? fs.remove(path, { force: true }) : fs.writeFile(path, actual)
      else if (!exists && extension === "out" && isClean)
        faults.push(`${escapeControls(file)} is missing; \`update\` writes it`)
      else {
        const difference = firstDifference(exists ? yield* textOf(file) : "", actual.toString())
        if (difference !== undefined) faults.push(`${escapeControls(file)}:${difference}`)
      }
    }
    return faults
  })
