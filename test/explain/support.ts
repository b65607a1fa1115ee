import * as NodeFileSystem from "@effect/platform-node/NodeFileSystem"
import type { FileSystem } from "@effect/platform/FileSystem"
import { Cause, Chunk, Effect, Exit, Stream } from "effect"
import { Field, Format, Machine, Pipeline, Source } from "../../src/index.ts"

export const settle = async <A>(effect: Effect.Effect<A, unknown, FileSystem>) => {
  const exit = await Effect.runPromiseExit(Effect.provide(effect, NodeFileSystem.layer))
  if (Exit.isSuccess(exit)) return exit.value
  throw Cause.squash(exit.cause)
}

export const all = <A>(stream: Stream.Stream<A, unknown, FileSystem>) =>
  settle(Effect.map(Stream.runCollect(stream), Chunk.toArray))

/** A stream that can be read only once, in small chunks. */
export const piped = (text: string | Uint8Array, size = 7, name = "in") => {
  const bytes = Buffer.from(text)
  let at = 0
  const next = Effect.suspend(() =>
    Effect.fromNullable(at < bytes.length ? bytes.subarray(at, (at += size)) : undefined)
  )
  return Stream.repeatEffect(Effect.option(next)).pipe(
    Stream.filterMapWhile((chunk) => chunk),
    Source.named(name)
  )
}

export const entry = Format.line("Entry", { account: Field.word(), amount: Field.int() })

/** Rejects an overdraft past `credit`, prints each balance of 100 or more, and every balance at the end. */
export const bank = Pipeline.make({
  name: "bank",
  input: entry,
  params: { credit: Field.int({ default: 0 }) },
  machine: ({ credit }) =>
    Machine.keyed(entry, {
      key: "account",
      initial: { balance: 0 },
      on: {
        Entry: ({ balance }, { account, amount }) => {
          if (balance + amount < -credit) return Machine.reject({ _tag: "Overdrawn", account, balance })
          return Machine.emitAll({ balance: balance + amount }, balance + amount >= 100 ? [`${account} is rich`] : [])
        }
      },
      finish: ({ balance }, account) => [`${account} has ${balance}`]
    })
})
