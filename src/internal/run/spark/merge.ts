import * as Path from "node:path"
import type { PlatformError } from "@effect/platform/Error"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import { complete } from "../../io/outlet.ts"
import { replacing } from "../../io/replacing.ts"
import { Tally } from "../Tally.ts"
import { frame, lastFrame } from "./frames.ts"
import { merged, type Piece } from "./pieces.ts"
import { type Plan, REPORTS } from "./plan.ts"

/** The command merges the reports itself as it shows them, so they are only stored in order. */
function* contents(file: string, pieces: Iterable<Piece>): Generator<Uint8Array> {
  if (file === REPORTS) {
    for (const piece of pieces) yield frame(piece)
    yield lastFrame
  } else for (const batch of merged(pieces, new Tally())) yield batch.output
}

/** Writes the files of some sorted pieces, and gives their names. Each appears whole, so a task can safely run twice. */
export const merge = (
  { folder }: Plan,
  pieces: Iterator<Piece>
): Effect.Effect<Array<string>, PlatformError, FileSystem> =>
  Effect.gen(function* () {
    const files: Array<string> = []
    let next = pieces.next()
    function* whileIn(file: string): Generator<Piece> {
      for (; !next.done && next.value.file === file; next = pieces.next()) yield next.value
    }
    const write = (file: string): Effect.Effect<void, PlatformError, FileSystem> =>
      Effect.gen(function* () {
        const outlet = yield* replacing(Path.join(folder, file))
        for (const bytes of contents(file, whileIn(file))) yield* outlet.write(bytes)
        yield* complete([outlet])
        files.push(file)
      }).pipe(Effect.scoped)
    while (!next.done) yield* write(next.value.file)
    return files
  })
