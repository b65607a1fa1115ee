import type { PlatformError } from "@effect/platform/Error"
import * as Chunk from "effect/Chunk"
import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import * as Sink from "effect/Sink"
import type { Tagged } from "../diagnostic/types.ts"
import { Lines } from "../execute/collector.ts"
import type { Syntax } from "../format/syntax/Syntax.ts"
import { isClosedPipe } from "../io/errors.ts"
import { type OpenSink, openSink } from "./openSink.ts"
import { complete, type Outlet } from "../io/outlet.ts"

/** A sink over `consume`, which gives false to stop early, and then `end`. */
const consuming = <A, Z, E>(
  consume: (chunk: Chunk.Chunk<A>) => Effect.Effect<boolean, E>,
  end: Effect.Effect<Z, E>
): Sink.Sink<Z, A, never, E> => Sink.mapEffect(Sink.ignoreLeftover(Sink.forEachChunkWhile(consume)), () => end)

/** Prints values as lines, and passes bytes as they are. A reader that goes away ends it quietly. */
export const lineSink = <R>(
  open: Effect.Effect<Outlet, PlatformError, R>,
  syntax: Syntax | undefined
): Sink.Sink<void, unknown, never, PlatformError, Exclude<R, Scope>> =>
  Sink.unwrapScoped(
    Effect.map(open, (outlet) => {
      const lines = new Lines(syntax)
      const flush = Effect.suspend(() => (lines.out.length === 0 ? Effect.void : outlet.write(lines.out.lend())))
      const print = (values: ReadonlyArray<unknown>, from: number): Effect.Effect<void, PlatformError> => {
        let at = from
        try {
          for (; at < values.length && !lines.full; at++) {
            const value = values[at]
            if (typeof value === "object" && value instanceof Uint8Array) lines.out.raw(value)
            else lines.push(value)
          }
        } catch (defect) {
          return Effect.zipRight(flush, Effect.die(defect))
        }
        if (lines.full) return Effect.flatMap(flush, () => print(values, at))
        return outlet.deferred ? Effect.void : flush
      }
      const stillOpen = (writing: Effect.Effect<void, PlatformError>): Effect.Effect<boolean, PlatformError> =>
        Effect.catchIf(Effect.as(writing, true), isClosedPipe, () => Effect.succeed(false))
      return consuming(
        (chunk: Chunk.Chunk<unknown>) => stillOpen(print(Chunk.toReadonlyArray(chunk), 0)),
        Effect.asVoid(stillOpen(Effect.zipRight(flush, complete([outlet]))))
      )
    })
  )

export type AnySink = Sink.Sink<unknown, never, unknown, unknown, unknown>

export const route = (
  sinks: Readonly<Record<string, AnySink>>,
  select: (output: any) => unknown
): Sink.Sink<any, any, never, any, any> =>
  Sink.unwrapScoped(
    Effect.gen(function* () {
      const opened = new Map<string, OpenSink<unknown, unknown, unknown>>()
      for (const [tag, sink] of Object.entries(sinks)) opened.set(tag, yield* openSink(sink as any))
      const consume = (chunk: Chunk.Chunk<Tagged>): Effect.Effect<boolean, unknown> => {
        const byTag = new Map<string, Array<unknown>>()
        for (const output of Chunk.toReadonlyArray(chunk)) {
          const own = byTag.get(output._tag)
          if (own !== undefined) own.push(select(output))
          else if (opened.has(output._tag)) byTag.set(output._tag, [select(output)])
          else return Effect.dieMessage(`no sink is routed to ${output._tag}`)
        }
        const writes = [...byTag].map(([tag, own]) => opened.get(tag)!.write(Chunk.unsafeFromArray(own)))
        // Forking a fiber costs far more than a small write.
        return Effect.as(writes.length === 1 ? writes[0]! : Effect.all(writes, { concurrency: "unbounded" }), true)
      }
      return consuming(consume, Effect.all(Object.fromEntries([...opened].map(([tag, { close }]) => [tag, close]))))
    })
  )

export type PartsOf<S> =
  S extends Sink.Sink<infer Z, infer In, unknown, infer E, infer R>
    ? { result: Z; input: In; error: E; services: R }
    : never
