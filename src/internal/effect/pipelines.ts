/** A pipeline as a stage from bytes. Callers state the exact types. */
import * as Chunk from "effect/Chunk"
import * as Effect from "effect/Effect"
import * as Scope from "effect/Scope"
import * as Stream from "effect/Stream"
import type { Refused } from "../diagnostic/Refused.ts"
import { type Batch, Executor } from "../execute/Executor.ts"
import { type ParamValues, settingsOf } from "../execute/params.ts"
import { type AnyRunnable, outputSyntax, type Params } from "../execute/pipeline.ts"
import { isSequential, type LoadedTable, namesOf, planOf } from "../execute/plan.ts"
import { expand } from "../io/expand.ts"
import { type Bytes, pathsOf } from "../io/streams.ts"
import type { Feed } from "../run/Feed.ts"
import { feedOf } from "../run/feeds.ts"
import { byName, filesByName } from "../run/names.ts"
import type { Origin } from "../run/sequence.ts"
import type { MemoryOptions } from "../run/spill/Budget.ts"
import { budgetFor } from "../run/spill/budgetFor.ts"
import { tableRun } from "../run/tables.ts"
import { asLines, asValues, type Collecting, fromBytes, type StageOptions } from "./stages.ts"
import { batchStream, deliver, type Skip } from "./stream.ts"

export interface PipelineOptions<D, E, R, F extends Params = Params, N extends string = string>
  extends Omit<StageOptions<D, E, R>, "skip">, MemoryOptions {
  /** Without this, the first bad line fails the stream. With several inputs, `rejects` has a sink for each name. */
  readonly skip?:
    | (Omit<Skip<D, E, R>, "rejects"> & {
        readonly rejects?: Skip<D, E, R>["rejects"] | { readonly [Name in N]?: Skip<D, E, R>["rejects"] }
      })
    | undefined
  readonly params?: ParamValues<F> | undefined
}

type Input = Stream.Stream<Uint8Array, any, any>
type Output = Stream.Stream<any, any, any>
type Options = PipelineOptions<any, unknown, unknown>
type Parts = ReadonlyArray<Input> | Readonly<Record<string, Input | ReadonlyArray<Input>>>

const bundles = new WeakMap<object, Parts>()

/** A pipeline takes it apart again. To any other consumer it is the streams, one after another. */
export const bundle = (parts: Parts): Input => {
  const all = Stream.concatAll(Chunk.fromIterable(Object.values(parts).flat()))
  // A new object, since `concatAll` may give back the only stream.
  const own = Stream.suspend(() => all)
  bundles.set(own, parts)
  return own
}

/** The files behind `Source.file` are opened one by one, so that they can be read side by side. */
const originsOf = (bytes: Input): Effect.Effect<Array<Origin>, unknown> => {
  const files = pathsOf(bytes)
  if (files === undefined) return Effect.succeed([bytes as Bytes<never>])
  const { compression } = files.options
  return Effect.map(expand(files.paths), (found) => found.map((path) => ({ path, compression })))
}

const drained = <T>(feed: Feed, executor: Executor<T>): Stream.Stream<Batch<T>, unknown, unknown> =>
  Stream.scoped(Effect.scope).pipe(
    Stream.flatMap((scope) => Stream.repeatEffect(Scope.extend(feed.refill, scope))),
    Stream.takeWhile((refill) => refill !== "ended"),
    Stream.flatMap(() => batchStream(() => executor.run(feed.source)))
  )

/** Names and parameters that do not fit are mistakes in the program. */
const checked = <A>(given: Effect.Effect<A, Refused>): Effect.Effect<A> => Effect.orDie(given)

type RejectsSink = Skip<any, unknown, unknown>["rejects"]

const rejectsOf = (pipeline: AnyRunnable, skip: Options["skip"]): Effect.Effect<Array<RejectsSink>> =>
  checked(byName<RejectsSink>(pipeline, "rejects", skip?.rejects))

const fromInputs = <T>(
  pipeline: AnyRunnable,
  input: Input,
  { params, skip, ...reading }: Options,
  { collector, elements }: Collecting<T>,
  /** Tables give no output, and so no header either. */
  ofTables: Collecting<T>
): Output =>
  Stream.unwrapScoped(
    Effect.gen(function* () {
      const settings = yield* checked(settingsOf(pipeline, params))
      const given = yield* checked(filesByName<Input>(pipeline, bundles.get(input) ?? input))
      const rejects = yield* rejectsOf(pipeline, skip)
      const origins = yield* Effect.forEach(given, (own) =>
        Effect.map(Effect.forEach(own, originsOf), (all) => all.flat())
      )
      const options = { ...reading, skip: skip !== undefined, keepRejects: skip?.rejects !== undefined }
      const names = namesOf(pipeline)
      const loaded: Array<LoadedTable> = []

      const tables = Stream.flatMap(Stream.fromIterable(Object.entries(pipeline.tables ?? {})), ([name, table]) => {
        const index = names.indexOf(name)
        return Stream.flatMap(
          Stream.scoped(tableRun(name, table, origins[index]!, ofTables.collector(), options)),
          (run) =>
            drained(run.feed, run.executor).pipe(
              Stream.map((batch) => ({
                ...batch,
                badLines: batch.badLines.map((line) => ({ ...line, input: index }))
              })),
              Stream.concat(Stream.execute(Effect.sync(() => loaded.push(run.loaded()))))
            )
        )
      })
      const rest = Effect.gen(function* () {
        const plan = planOf(pipeline, settings, loaded)
        const feed = yield* feedOf(plan, origins.slice(0, plan.inputs.length), options)
        const budget = yield* budgetFor(pipeline, options)
        const executor = new Executor(plan.machine, collector(), { ...options, budget })
        return Stream.concat(
          drained(feed, executor),
          batchStream(() => executor.finish(feed.source))
        )
      })
      return deliver(Stream.concat(tables, Stream.unwrapScoped(rest)), skip && { ...skip, rejects }, elements)
    })
  )

/** One input in one stream is pushed through a single channel, which costs less for each chunk. */
const fromOnlyInput = <T>(
  pipeline: AnyRunnable,
  input: Input,
  { params, skip, ...reading }: Options,
  collecting: Collecting<T>
): Output =>
  Stream.unwrap(
    Effect.gen(function* () {
      const { inputs, machine } = planOf(pipeline, yield* checked(settingsOf(pipeline, params)))
      const [rejects] = yield* rejectsOf(pipeline, skip)
      const options = { ...reading, skip: skip && { ...skip, rejects }, stateSchema: pipeline.stateSchema }
      return fromBytes(input, inputs[0]!.document, machine, options, collecting)
    })
  )

const stage = <T>(
  pipeline: AnyRunnable,
  input: Input,
  options: Options,
  collecting: Collecting<T>,
  ofTables: Collecting<T>
): Output =>
  isSequential(pipeline) && !bundles.has(input)
    ? fromOnlyInput(pipeline, input, options, collecting)
    : fromInputs(pipeline, input, options, collecting, ofTables)

export const toValues = (pipeline: AnyRunnable, input: Input, options: Options): Output =>
  stage(pipeline, input, options, asValues, asValues)

export const toBytes = (pipeline: AnyRunnable, input: Input, options: Options): Output =>
  stage(pipeline, input, options, asLines(outputSyntax(pipeline.output)), asLines(undefined))
