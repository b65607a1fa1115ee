import * as fs from "node:fs"
import * as Data from "effect/Data"
import * as Effect from "effect/Effect"
import { Job, Pipeline } from "../index.ts"
import { messageOf } from "../internal/diagnostic/errors.ts"
import { bundledNames, loadBundled } from "./bundled.ts"
import type { Compiled } from "./compile.ts"
import { evaluate as evaluateWith } from "./evaluate.ts"
import { DoesNotLoad } from "./exit.ts"
import type { Host } from "./host.ts"
import { userStack } from "./stack.ts"

export interface Loaded {
  readonly pipeline: Pipeline.Any
  /** Present for a user's own file. */
  readonly compiled?: Compiled
}

/** The user's file imports effect, or a package that may, so the command starts again in its unbundled build. */
export class NeedsModules extends Data.TaggedError("NeedsModules") {}

const compile = async (path: string, host: Host): Promise<Compiled> =>
  (await import("./compile.ts")).compile(path, host)

/** Runs a compiled file, and gives its default export. */
export const evaluate = (code: string, host: Host): Promise<unknown> =>
  evaluateWith(code, host, async (path) => (await compile(path, host)).code)

const doesNotLoad = (path: string) => (error: unknown) => {
  const reason = messageOf(error).replace(/^Build failed with .*\n/, "")
  return new DoesNotLoad({
    message: `${path} does not load: ${reason.replace(/data:text\S+/g, path)}${userStack(error)}`
  })
}

const fromFile = (path: string, host: Host): Effect.Effect<Loaded, Job.Refused | NeedsModules> =>
  Effect.gen(function* () {
    if (!fs.existsSync(path)) return yield* new Job.Refused({ message: `${path} does not load: there is no such file` })
    const watched = host.watch?.()
    const compiled = yield* Effect.tryPromise({ try: () => compile(path, host), catch: doesNotLoad(path) })
    if (compiled.needsModules && host.bundled) return yield* new NeedsModules()
    yield* Effect.promise(async () => watched)
    const pipeline = yield* Effect.tryPromise({ try: () => evaluate(compiled.code, host), catch: doesNotLoad(path) })
    if (Pipeline.isPipeline(pipeline)) return { pipeline, compiled }
    return yield* new Job.Refused({
      message: `${path} exports no pipeline: end it with \`export default Pipeline.make({ … })\``
    })
  })

const isPath = (name: string): boolean => /[/\\]|\.[cm]?[jt]s$/.test(name)

/** A bundled pipeline by its name, or a user's by its path. */
export const load = (name: string, host: Host): Effect.Effect<Loaded, Job.Refused | NeedsModules> => {
  if (isPath(name)) return fromFile(name, host)
  if (bundledNames.includes(name)) return Effect.promise(async () => ({ pipeline: await loadBundled(name) }))
  const names = bundledNames.join(", ")
  return new Job.Refused({
    message: `there is no pipeline "${name}": give one of ${names}, or a path such as ./${name}.ts`
  })
}
