/** Two runs side by side, each no more than a batch ahead of their comparison. */
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Exit from "effect/Exit"
import * as Queue from "effect/Queue"
import * as Record from "effect/Record"
import type { Scope } from "effect/Scope"
import type * as Stream from "effect/Stream"
import { isDiagnostic } from "../../diagnostic/errors.ts"
import { Refused } from "../../diagnostic/Refused.ts"
import { type AnyRunnable, outputSyntax } from "../../execute/pipeline.ts"
import { inputsOf } from "../../execute/plan.ts"
import type { Job } from "../job.ts"
import { Aligner, type Pair } from "./Aligner.ts"
import { type Emit, produce } from "./produce.ts"
import { type Progress, Side } from "./Side.ts"
import { findSources, forked, jobOver, type Source } from "./sources.ts"
import type { Difference, DiffOptions, Result } from "./types.ts"

/** A pipeline that takes the files of both. Either may have tables of its own. */
export const joined = (old: AnyRunnable, now: AnyRunnable): Either.Either<AnyRunnable, Refused> => {
  const [a, b] = [old, now].map((own) => inputsOf(own).map(({ name }) => name)) as [Array<string>, Array<string>]
  if (a.length + b.length === 2 || a.join() === b.join())
    return Either.right({ ...old, order: old.order ?? now.order, tables: { ...old.tables, ...now.tables } })
  const message = `the two pipelines must have the same inputs, in the same order: one has ${a.join(", ")}, and the other ${b.join(", ")}`
  return Either.left(new Refused({ message }))
}

/** A parameter that neither has stays, to be refused. */
export const paramsFor = (
  own: AnyRunnable,
  other: AnyRunnable,
  shared: DiffOptions["params"] = {}
): NonNullable<DiffOptions["params"]> =>
  Record.filter(shared, (_, name) => Object.hasOwn(own.params ?? {}, name) || !Object.hasOwn(other.params ?? {}, name))

/** One version's job, with its own parameters over those that both are given. */
export const jobOfSide = (
  own: AnyRunnable,
  other: AnyRunnable,
  sources: ReadonlyArray<Source>,
  { encoding, maxLineBytes, memory, onError, params, stateDir }: Omit<DiffOptions, "input">,
  ownParams?: DiffOptions["params"]
): Effect.Effect<Job, unknown, FileSystem | Scope> =>
  jobOver(own, sources, {
    encoding,
    maxLineBytes,
    memory,
    stateDir,
    onBadLines: onError === "skip" ? () => Effect.void : undefined,
    params: { ...paramsFor(own, other, params), ...ownParams }
  })

interface Message extends Progress {
  readonly exit?: Exit.Exit<void, unknown>
}

const start = (side: Side, skip: boolean): Effect.Effect<Queue.Dequeue<Message>, never, FileSystem | Scope> =>
  Effect.gen(function* () {
    const queue = yield* Queue.bounded<Message>(1)
    const last = (exit: Exit.Exit<void, unknown>): Message => ({
      // What a line gave before the pipeline threw is no result.
      ...side.takeProgress(Exit.isSuccess(exit) || isDiagnostic(Cause.squash(exit.cause))),
      exit
    })
    yield* side
      .run(
        skip,
        Effect.suspend(() => Queue.offer(queue, side.takeProgress(false)))
      )
      .pipe(
        Effect.exit,
        Effect.flatMap((exit) => Queue.offer(queue, last(exit))),
        Effect.interruptible,
        Effect.forkScoped
      )
    return queue
  })

const headers = (old: AnyRunnable, now: AnyRunnable): Array<Difference> => {
  const [a, b] = [old, now].map(({ output }) => outputSyntax(output)?.header?.row)
  const result = (row: string | undefined): Result => ({
    outputs: row === undefined ? [] : [row],
    badLine: undefined,
    steps: []
  })
  return a === b
    ? []
    : [{ kind: "header", source: "<output>", line: undefined, text: undefined, old: result(a), new: result(b) }]
}

/** All but the header rows. */
export const compare = (
  old: AnyRunnable,
  now: AnyRunnable,
  sources: ReadonlyArray<Source>,
  options: Omit<DiffOptions, "input">,
  emit: Emit<Difference>
): Effect.Effect<void, unknown, FileSystem | Scope> =>
  Effect.gen(function* () {
    const { onError, onProgress } = options
    const forks = yield* Effect.forEach(sources, forked)
    const [first, second] = [forks.map((both) => both[0]), forks.map((both) => both[1])]
    const sides = [
      new Side(yield* jobOfSide(old, now, first, options, options.oldParams)),
      new Side(yield* jobOfSide(now, old, second, options, options.newParams))
    ] as const
    const queues = yield* Effect.forEach(sides, (side) => start(side, onError !== "stop"))
    const differenceOf = ([a, b]: Pair): Difference => {
      const { file, line, source } = (a ?? b)!
      const place =
        file === Infinity ? ({ kind: "final", line: undefined } as const) : ({ kind: "line", line } as const)
      return { source, ...place, text: a?.text ?? b?.text, old: sides[0].resultOf(a), new: sides[1].resultOf(b) }
    }

    const aligner = new Aligner(old.order !== undefined || now.order !== undefined)
    const exits: Array<Message["exit"]> = []
    for (;;) {
      const next = aligner.align()
      yield* emit(aligner.take().map(differenceOf))
      onProgress?.({ badOnBoth: aligner.badOnBoth })
      if ("done" in next) return next.stopped === undefined ? undefined : yield* exits[next.stopped]!
      const message = yield* Queue.take(queues[next.needs]!)
      const exit = (exits[next.needs] = message.exit)
      aligner.add(next.needs, message, exit && (Exit.isSuccess(exit) ? "whole" : "stopped"))
    }
  })

export const diff = (
  old: AnyRunnable,
  now: AnyRunnable,
  options: DiffOptions
): Stream.Stream<Difference, any, FileSystem> =>
  produce((emit) =>
    Effect.gen(function* () {
      const { compression, input } = options
      const sources = yield* findSources(yield* joined(old, now), { compression, input })
      // Nothing is told until both sides have accepted their options.
      const waiting = headers(old, now)
      yield* compare(old, now, sources, options, (found) => emit([...waiting.splice(0), ...found]))
    })
  )
