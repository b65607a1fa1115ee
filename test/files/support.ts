import { fstatSync, readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import * as zlib from "node:zlib"
import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import { type InputOptions, openInput } from "../../src/internal/io/input.ts"
import type { InputFile } from "../../src/internal/io/InputFile.ts"

export const zstdSync = (zlib as { zstdCompressSync?: (data: Uint8Array | string) => Buffer }).zstdCompressSync

/** How many regular files this process has open. */
export const openFiles = () =>
  readdirSync("/dev/fd").filter((fd) => {
    try {
      return fstatSync(Number(fd)).isFile()
    } catch {
      return false
    }
  }).length

export const scoped = <A, E>(effect: Effect.Effect<A, E, Scope>) => Effect.runPromise(Effect.scoped(effect))

/** What a file still gives, and the reason if that ends in a failure. */
export const rest = (file: InputFile) =>
  Effect.gen(function* () {
    const chunks: Array<Buffer> = []
    const error = yield* Effect.gen(function* () {
      for (let chunk = yield* file.read; chunk; chunk = yield* file.read) chunks.push(Buffer.from(chunk))
    }).pipe(Effect.match({ onSuccess: () => undefined, onFailure: ({ description }) => description }))
    return { text: Buffer.concat(chunks).toString("latin1"), error }
  })

export const readAll = (path: string, options?: InputOptions) => scoped(Effect.flatMap(openInput(path, options), rest))

export const numbers = (count: number) => Array.from({ length: count }, (_, i) => `${i}\n`).join("")

export const read = (...path: Array<string>) => readFileSync(join(...path), "utf8")

/** A pipeline that prints each line. */
export const echo = `import { Field, Format, Machine, Pipeline } from "linemill"
const input = Format.line("Say", { word: Field.word() })
const machine = Machine.make(input, { initial: 0, on: { Say: (state, { word }) => Machine.emit(state, word) } })
export default Pipeline.make({ name: "echo", input, machine })`
