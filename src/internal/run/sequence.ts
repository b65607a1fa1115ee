/** The plain feed: inputs one after another, from their tops. */
import type { PlatformError } from "@effect/platform/Error"
import * as Chunk from "effect/Chunk"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Option from "effect/Option"
import * as Scope from "effect/Scope"
import * as Stream from "effect/Stream"
import { type InputFile, type InputOptions, openInput } from "../io/input.ts"
import { Start } from "../read/Start.ts"
import type { TextSource } from "../read/TextSource.ts"
import type { Feed } from "./Feed.ts"

/** The next chunk, the `Start` of the next input, or `undefined` at the end of them all. */
export type Pull = Effect.Effect<Uint8Array | undefined, PlatformError>

export const pullFiles = (
  paths: ReadonlyArray<string>,
  options: InputOptions
): Effect.Effect<Pull, never, Scope.Scope> =>
  Effect.map(Effect.scope, (outer) => {
    const left = paths.values()
    let open: { readonly file: InputFile; readonly scope: Scope.CloseableScope } | undefined
    return Effect.gen(function* () {
      const chunk = open && (yield* open.file.read)
      if (chunk !== undefined) return chunk
      if (open) yield* Scope.close(open.scope, Exit.void)
      open = undefined
      const path = left.next().value
      if (path === undefined) return undefined
      const scope = yield* Scope.fork(outer, outer.strategy)
      open = { file: yield* Scope.extend(openInput(path, options), scope), scope }
      return new Start(open.file.name)
    })
  })

export const pullStream = (bytes: Stream.Stream<Uint8Array, PlatformError>): Effect.Effect<Pull, never, Scope.Scope> =>
  Effect.map(Stream.toPull(bytes), (pull) => {
    let chunks: Iterator<Uint8Array> = [].values()
    const next: Pull = Effect.suspend(() => {
      const { done, value } = chunks.next()
      if (!done) return Effect.succeed(value)
      return Effect.matchEffect(pull, {
        onSuccess: (chunk) => ((chunks = Chunk.toReadonlyArray(chunk).values()), next),
        onFailure: Option.match({ onNone: () => Effect.succeed(undefined), onSome: Effect.fail })
      })
    })
    return next
  })

export const sequence = (source: TextSource, pull: Pull): Feed => {
  let isClosed = false
  const fill = Effect.map(pull, (chunk) => {
    isClosed = chunk === undefined
    if (chunk === undefined) source.close()
    else source.feed(chunk)
    return "more" as const
  })
  return { source, refill: Effect.suspend((): Feed["refill"] => (isClosed ? Effect.succeed("ended") : fill)) }
}
