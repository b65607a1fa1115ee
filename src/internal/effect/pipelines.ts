/** A pipeline as a stage from bytes. Callers state the exact types. */
import * as Chunk from "effect/Chunk"
import * as Effect from "effect/Effect"
import * as Scope from "effect/Scope"
import * as Stream from "effect/Stream"
import type { Refused } from "../diagnostic/Refused.ts"
import { type Collector, Lines, Values } from "../execute/collector.ts"
import { type Batch, Executor } from "../execute/Executor.ts"
import { type ParamValues, settingsOf } from "../execute/params.ts"
import { type AnyRunnable, outputSyntax, type Params } from "../execute/pipeline.ts"
import { isSequential, type LoadedTable, namesOf, planOf } from "../execute/plan.ts"
import type { Document } from "../format/document.ts"
import { expand } from "../io/expand.ts"
import { type Bytes, pathsOf } from "../io/streams.ts"
import type { AnyMachine } from "../machine/tree.ts"
import type { Feed } from "../run/Feed.ts"
import { feedOf } from "../run/feeds.ts"
import { byName, filesByName } from "../run/names.ts"
import type { Origin } from "../run/sequence.ts"
import type { MemoryOptions } from "../run/spill/Budget.ts"
import { budgetFor } from "../run/spill/budgetFor.ts"
import { tableRun } from "../run/tables.ts"
import { bytesToBytes, bytesToValues, type StageOptions } from "./stages.ts"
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

const fromInputs = <T>(
  pipeline: AnyRunnable,
  input: Input,
  { params, skip, ...reading }: Options,
  collector: (isTable: boolean) => Collector<T>,
  elements: (output: T) => ReadonlyArray<unknown>
): Output =>
  Stream.unwrapScoped(
    Effect.gen(function* () {
      const settings = yield* checked(settingsOf(pipeline, params))
      const given = yield* checked(filesByName<Input>(pipeline, bundles.get(input) ?? input))
      const rejects = yield* checked(byName<Skip<any, any, any>["rejects"]>(pipeline, "rejects", skip?.rejects))
      const origins = yield* Effect.forEach(given, (own) =>
        Effect.map(Effect.forEach(own, originsOf), (all) => all.flat())
      )
      const options = { ...reading, skip: skip !== undefined, keepRejects: skip?.rejects !== undefined }
      const names = namesOf(pipeline)
      const loaded: Array<LoadedTable> = []

      const tables = Stream.flatMap(Stream.fromIterable(Object.entries(pipeline.tables ?? {})), ([name, table]) => {
        const index = names.indexOf(name)
        return Stream.flatMap(Stream.scoped(tableRun(name, table, origins[index]!, collector(true), options)), (run) =>
          drained(run.feed, run.executor).pipe(
            Stream.map((batch) => ({ ...batch, badLines: batch.badLines.map((line) => ({ ...line, input: index })) })),
            Stream.concat(Stream.execute(Effect.sync(() => loaded.push(run.loaded()))))
          )
        )
      })
      const rest = Effect.gen(function* () {
        const plan = planOf(pipeline, settings, loaded)
        const feed = yield* feedOf(plan, origins.slice(0, plan.inputs.length), options)
        const budget = yield* budgetFor(pipeline, options)
        const executor = new Executor(plan.machine, collector(false), { ...options, budget })
        return Stream.concat(
          drained(feed, executor),
          batchStream(() => executor.finish(feed.source))
        )
      })
      return deliver(Stream.concat(tables, Stream.unwrapScoped(rest)), skip && { ...skip, rejects }, elements)
    })
  )

/** One input in one stream is pushed through a single channel, which costs less for each chunk. */
const pushing = (
  pipeline: AnyRunnable,
  { params, skip, ...reading }: Options
): Effect.Effect<{ document: Document; machine: AnyMachine; options: StageOptions<any, unknown, unknown> }> =>
  checked(
    Effect.gen(function* () {
      const plan = planOf(pipeline, yield* settingsOf(pipeline, params))
      const [rejects] = yield* byName<Skip<any, any, any>["rejects"]>(pipeline, "rejects", skip?.rejects)
      const options = { ...reading, skip: skip && { ...skip, rejects }, stateSchema: pipeline.stateSchema }
      return { document: plan.inputs[0]!.document, machine: plan.machine, options }
    })
  )

export const toValues = (pipeline: AnyRunnable, input: Input, given: Options): Output =>
  isSequential(pipeline) && !bundles.has(input)
    ? Stream.unwrap(
        Effect.map(pushing(pipeline, given), ({ document, machine, options }) =>
          bytesToValues(input, document, machine, options)
        )
      )
    : fromInputs(
        pipeline,
        input,
        given,
        () => new Values(),
        (values) => values
      )

export const toBytes = (pipeline: AnyRunnable, input: Input, given: Options): Output => {
  const syntax = outputSyntax(pipeline.output)
  return isSequential(pipeline) && !bundles.has(input)
    ? Stream.unwrap(
        Effect.map(pushing(pipeline, given), ({ document, machine, options }) =>
          bytesToBytes(input, document, machine, syntax, options)
        )
      )
    : fromInputs(
        pipeline,
        input,
        given,
        (isTable) => new Lines(isTable ? undefined : syntax),
        (bytes) => (bytes.length > 0 ? [bytes] : [])
      )
}
