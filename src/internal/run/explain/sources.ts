/** A job's files as streams of text, so that they can be read twice, side by side, or from memory. */
import * as fs from "node:fs"
import * as os from "node:os"
import * as Path from "node:path"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Chunk from "effect/Chunk"
import * as Effect from "effect/Effect"
import type * as Exit from "effect/Exit"
import type * as Option from "effect/Option"
import type { Scope } from "effect/Scope"
import * as Stream from "effect/Stream"
import { Refused } from "../../diagnostic/Refused.ts"
import type { AnyRunnable } from "../../execute/pipeline.ts"
import { inputsOf, namesOf } from "../../execute/plan.ts"
import { attempt } from "../../io/errors.ts"
import { isStdin, statOrNothing } from "../../io/paths.ts"
import { type Bytes, chunksOf, copyOf, named } from "../../io/streams.ts"
import { openFile, writeAll } from "../../io/writeFile.ts"
import { Start } from "../../read/Start.ts"
import { type Job, prepare } from "../job.ts"
import { chunkBytesFor } from "../merged.ts"
import { filesByName } from "../names.ts"
import { findFiles } from "../preflight.ts"
import { isPath, type Origin, pullEach } from "../sequence.ts"
import type { AnyOptions } from "../types.ts"

export interface Source {
  /** The place of its input, or the name of its table. Two versions may call their only input by different names. */
  readonly of: number | string
  /** Decompressed, after a chunk that names it. A chunk is valid only until the next is asked for. */
  readonly text: Bytes<never>
  readonly canReopen: boolean
}

const ownersOf = (pipeline: AnyRunnable): Array<Source["of"]> =>
  namesOf(pipeline).map((name, index) => (index < inputsOf(pipeline).length ? index : name))

export const findSources = (pipeline: AnyRunnable, options: AnyOptions): Effect.Effect<Array<Source>, unknown> =>
  Effect.gen(function* () {
    const given = yield* filesByName<Origin>(pipeline, options.input)
    if (given.flat().filter(isPath).filter(isStdin).length > 1)
      return yield* new Refused({ message: "stdin can be read only once, and - is given twice" })
    const expand = (origin: Origin): Effect.Effect<ReadonlyArray<Origin>, unknown> =>
      isPath(origin)
        ? Effect.map(findFiles([[origin]], { compression: options.compression }), ({ paths }) => paths[0]!)
        : Effect.succeed([origin])
    const files = yield* Effect.forEach(given, (own) => Effect.map(Effect.forEach(own, expand), (all) => all.flat()))
    const reading = {
      compression: options.compression,
      chunkBytes: pipeline.order && chunkBytesFor(files.flat().length)
    }
    const [names, owners] = [namesOf(pipeline), ownersOf(pipeline)]
    return files.flatMap((own, index) =>
      own.map((origin) => ({
        of: owners[index]!,
        text: Stream.unwrapScoped(Effect.map(pullEach([origin], names[index]!, reading), chunksOf<any>)),
        canReopen: isPath(origin) && !isStdin(origin) && statOrNothing(origin)?.isFile() === true
      }))
    )
  })

export const jobOver = (
  pipeline: AnyRunnable,
  sources: ReadonlyArray<Source>,
  options: Omit<AnyOptions, "input">
): Effect.Effect<Job, unknown, FileSystem | Scope> => {
  const owners = ownersOf(pipeline)
  const files = (index: number): Array<Bytes<never>> =>
    sources.flatMap(({ of, text }) => (of === owners[index] ? [text] : []))
  const input = Object.fromEntries(namesOf(pipeline).map((name, index) => [name, files(index)]))
  return prepare(pipeline, { ...options, compression: undefined, input })
}

const SPOOL_CHUNK = 1 << 20

/** The same text, as often as it is wanted. A pipe is first copied to a file that has no name, and so cannot be left behind. */
export const spooled = (source: Source): Effect.Effect<Source, unknown, Scope> =>
  Effect.gen(function* () {
    if (source.canReopen) return source
    const folder = yield* attempt("open", os.tmpdir(), () => fs.mkdtempSync(Path.join(os.tmpdir(), "linemill-")))
    const path = Path.join(folder, "input")
    const fd = yield* Effect.ensuring(
      openFile(path, "wx+"),
      Effect.sync(() => fs.rmSync(folder, { recursive: true, force: true }))
    )
    const starts: Array<{ name: string; at: number }> = []
    let size = 0
    yield* Stream.runForEach(source.text, (chunk) => {
      if (chunk instanceof Start) starts.push({ name: chunk.source, at: size })
      size += chunk.length
      return writeAll(fd, path)(chunk)
    })
    const part = ({ at, name }: (typeof starts)[number], index: number): Bytes<never> =>
      Stream.suspend(() => {
        const [buffer, end] = [Buffer.allocUnsafe(SPOOL_CHUNK), starts[index + 1]?.at ?? size]
        let position = at
        const read = (): Uint8Array | undefined => {
          const count = fs.readSync(fd, buffer, 0, Math.min(SPOOL_CHUNK, end - position), position)
          position += count
          return count > 0 ? buffer.subarray(0, count) : undefined
        }
        return named(name, chunksOf(attempt("read", path, read)))
      })
    return { ...source, canReopen: true, text: Stream.flatten(Stream.fromIterable(starts.map(part))) }
  })

/** The same text for two readers. Of a pipe, what one has taken is kept until the other has too. */
export const forked = (source: Source): Effect.Effect<readonly [Source, Source], never, Scope> =>
  Effect.gen(function* () {
    if (source.canReopen) return [source, source]
    const pull = yield* Stream.toPull(source.text)
    const lock = yield* Effect.makeSemaphore(1)
    const waiting: Array<Array<Exit.Exit<Chunk.Chunk<Uint8Array>, Option.Option<any>>>> = [[], []]
    const copied = Effect.map(pull, Chunk.map(copyOf))
    const side = (own: number): Source => {
      const fresh = Effect.flatMap(Effect.exit(copied), (exit) => (waiting[1 - own]!.push(exit), exit))
      const next = <A>(otherwise: A): A | Exit.Exit<Chunk.Chunk<Uint8Array>, Option.Option<any>> =>
        waiting[own]!.shift() ?? otherwise
      const locked = lock.withPermits(1)(Effect.suspend(() => next(fresh)))
      return { ...source, text: Stream.repeatEffectChunkOption(Effect.suspend(() => next(locked))) }
    }
    return [side(0), side(1)]
  })
