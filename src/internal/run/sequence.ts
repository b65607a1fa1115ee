/** The plain feed: inputs one after another, from their tops. */
import type { PlatformError } from "@effect/platform/Error"
import * as Chunk from "effect/Chunk"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Option from "effect/Option"
import * as Scope from "effect/Scope"
import * as Stream from "effect/Stream"
import type { Refused } from "../diagnostic/Refused.ts"
import type { Compression } from "../io/compression.ts"
import { type InputOptions, openInput } from "../io/input.ts"
import { type Bytes, decompressed, uncopied } from "../io/streams.ts"
import { Start } from "../read/Start.ts"
import type { TextSource } from "../read/TextSource.ts"
import type { Feed } from "./Feed.ts"

/** A path, perhaps with a compression of its own, or bytes from anywhere. */
export type Origin = string | { readonly path: string; readonly compression: Compression | undefined } | Bytes<never>

export const isPath = (origin: Origin): origin is string => typeof origin === "string"

/** The next chunk, the `Start` of the next file, or `undefined` at the end of them all. */
export type Pull = Effect.Effect<Uint8Array | undefined, PlatformError | Refused>

/** `first` is given before anything is pulled. */
const after = (first: Uint8Array | undefined, pull: Pull): Pull => {
  const held = [first]
  return Effect.suspend(() => (held.length > 0 ? Effect.succeed(held.pop()) : pull))
}

const pullStream = (bytes: Bytes<never>, name: string): Effect.Effect<Pull, PlatformError | Refused, Scope.Scope> =>
  Effect.gen(function* () {
    const pull = yield* Stream.toPull(bytes)
    let chunks: Iterator<Uint8Array> = [].values()
    const next: Pull = Effect.suspend(() => {
      const { done, value } = chunks.next()
      if (!done) return Effect.succeed(value)
      return Effect.matchEffect(pull, {
        onSuccess: (chunk) => ((chunks = Chunk.toReadonlyArray(chunk).values()), next),
        onFailure: Option.match({ onNone: () => Effect.succeed(undefined), onSome: Effect.fail })
      })
    })
    const first = yield* next
    return first instanceof Start ? after(first, next) : after(new Start(`<${name}>`), after(first, next))
  })

const open = (
  origin: Origin,
  name: string,
  options: InputOptions
): Effect.Effect<Pull, PlatformError | Refused, Scope.Scope> => {
  const { compression = "none" } = options
  if (!isPath(origin) && !("path" in origin))
    return pullStream(uncopied(compression === "none" ? origin : decompressed(origin, compression)), name)
  const file = isPath(origin)
    ? openInput(origin, options)
    : openInput(origin.path, { ...options, compression: origin.compression })
  return Effect.map(file, (own) => after(new Start(own.name), own.read))
}

/** Each is opened when its turn comes, and closed at its end. A stream that has no name gets `name`. */
export const pullEach = (
  origins: ReadonlyArray<Origin>,
  name: string,
  options: InputOptions
): Effect.Effect<Pull, never, Scope.Scope> =>
  Effect.map(Effect.scope, (outer) => {
    const left = origins.values()
    let current: { readonly pull: Pull; readonly scope: Scope.CloseableScope } | undefined
    const turn: Pull = Effect.gen(function* () {
      if (current) yield* Scope.close(current.scope, Exit.void)
      current = undefined
      const origin = left.next().value
      if (origin === undefined) return undefined
      const scope = yield* Scope.fork(outer, outer.strategy)
      current = { pull: yield* Scope.extend(open(origin, name, options), scope), scope }
      return yield* current.pull
    })
    return Effect.suspend(() =>
      current ? Effect.flatMap(current.pull, (chunk) => (chunk ? Effect.succeed(chunk) : turn)) : turn
    )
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
