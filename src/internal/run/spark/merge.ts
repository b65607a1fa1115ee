import * as Path from "node:path"
import type { PlatformError } from "@effect/platform/Error"
import * as Effect from "effect/Effect"
import { BATCH_BYTES } from "../../execute/collector.ts"
import { complete } from "../../io/outlet.ts"
import { replacing } from "../../io/replacing.ts"
import { ByteWriter } from "../../text/ByteWriter.ts"
import { frame, lastFrame } from "./frames.ts"
import { interleave } from "./order.ts"
import { isOutput, type Outputs, type Piece } from "./pieces.ts"

function* printed(pieces: Iterable<Outputs>): Generator<Uint8Array> {
  const out = new ByteWriter()
  for (const [{ bytes, ends }, from, to] of interleave(pieces)) {
    out.raw(bytes, from === 0 ? 0 : ends[from - 1]!, ends[to - 1]!)
    if (out.length >= BATCH_BYTES) yield out.lend()
  }
  yield out.lend()
}

/** The command merges the reports itself as it shows them, so they are only stored in order. */
function* framed(pieces: Iterable<Piece>): Generator<Uint8Array> {
  for (const piece of pieces) yield frame(piece)
  yield lastFrame
}

/** Writes the files of some sorted pieces, and gives their names. Each appears whole, so a task can safely run twice. */
export const merge = (folder: string, sorted: Iterable<Piece>): Effect.Effect<Array<string>, PlatformError> =>
  Effect.gen(function* () {
    const files: Array<string> = []
    const pieces = sorted[Symbol.iterator]()
    let next = pieces.next()
    function* whileIn<Own extends Piece>(file: string): Generator<Own> {
      for (; !next.done && next.value.file === file; next = pieces.next()) yield next.value as Own
    }
    const write = (file: string): Effect.Effect<void, PlatformError> =>
      Effect.gen(function* () {
        const outlet = yield* replacing(Path.join(folder, file))
        for (const bytes of isOutput(file) ? printed(whileIn(file)) : framed(whileIn(file))) yield* outlet.write(bytes)
        yield* complete([outlet])
        files.push(file)
      }).pipe(Effect.scoped)
    while (!next.done) yield* write(next.value.file)
    return files
  })
