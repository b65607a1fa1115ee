/** The feed of a run that reads from the top, over whatever its inputs are. */
import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import { Refused } from "../diagnostic/Refused.ts"
import type { Plan } from "../execute/plan.ts"
import type { Document } from "../format/document.ts"
import type { InputOptions } from "../io/input.ts"
import { Chain } from "../read/Chain.ts"
import { Start } from "../read/Start.ts"
import { type SourceOptions, TextSource } from "../read/TextSource.ts"
import type { Feed } from "./Feed.ts"
import { chunkBytesFor, Merged } from "./merged.ts"
import { type Origin, type Pull, pullEach, sequence } from "./sequence.ts"

export interface FeedOptions extends SourceOptions, Pick<InputOptions, "compression"> {
  readonly skip: boolean
  readonly onRead?: ((input: number, count: number) => void) | undefined
}

export const textSource = (document: Document, options: SourceOptions): Effect.Effect<TextSource, never, Scope> =>
  Effect.acquireRelease(
    Effect.sync(() => new TextSource(document, options)),
    (source) => Effect.sync(() => source.release())
  )

/** One input after another. */
export const chained = (feeds: ReadonlyArray<Feed>): Feed => {
  if (feeds.length === 1) return feeds[0]!
  const source = new Chain(feeds.map((feed) => feed.source))
  const refill: Feed["refill"] = Effect.flatMap(
    Effect.suspend(() => feeds[source.input]!.refill),
    (found) => (found === "ended" && source.input < feeds.length - 1 ? (source.input++, refill) : Effect.succeed(found))
  )
  return { source, refill }
}

/** Files that follow each other in one stream cannot be read side by side. */
const oneFile = (pull: Pull): Pull => {
  let first: string | undefined
  return Effect.tap(pull, (chunk) => {
    if (!(chunk instanceof Start)) return Effect.void
    if (first === undefined) return Effect.sync(() => (first = chunk.source))
    const message = `${first} and ${chunk.source} come in one stream, so they cannot be merged by time: give each its own, with Source.inputs`
    return new Refused({ message })
  })
}

/** `origins` has the files of each input, with no folders or globs among them. */
export const feedOf = (
  { inputs, order }: Pick<Plan, "inputs" | "order">,
  origins: ReadonlyArray<ReadonlyArray<Origin>>,
  options: FeedOptions
): Effect.Effect<Feed, never, Scope> =>
  Effect.gen(function* () {
    const { compression, onRead } = options
    const chunkBytes = order && chunkBytesFor(origins.flat().length)
    const pull = (input: number, own: ReadonlyArray<Origin>): Effect.Effect<Pull, never, Scope> =>
      pullEach(own, inputs[input]!.name, { chunkBytes, compression, onRead: (count) => onRead?.(input, count) })
    const sources = yield* Effect.forEach(inputs, ({ document }) => textSource(document, options))
    if (order === undefined) {
      const pulls = yield* Effect.forEach(origins, (own, input) => pull(input, own))
      return chained(sources.map((source, input) => sequence(source, pulls[input]!)))
    }
    const files = yield* Effect.forEach(
      origins.flatMap((own, input) => own.map((origin) => ({ input, origin }))),
      ({ input, origin }) =>
        Effect.map(pull(input, [origin]), (bytes) => {
          const text = sources[input]!.another()
          return { input, text, feed: sequence(text, oneFile(bytes)) }
        })
    )
    return new Merged(files, { ...options, ...order })
  })
