/** Outputs that grow in place, as those of a checkpointed or followed run do. */
import * as Path from "node:path"
import type { PlatformError } from "@effect/platform/Error"
import { type File, FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import { naming } from "../../io/errors.ts"
import { isGzip } from "../../io/gzip.ts"
import { direct, type Outlet } from "../../io/outlet.ts"
import { output, writeAll } from "../../io/output.ts"
import { destination, syncFolder } from "../../io/paths.ts"
import type { Opening } from "../../io/Tape.ts"
import type { Digest } from "./Digest.ts"

type Io = Effect.Effect<void, PlatformError>

/** Its `seal` lets a reader see everything written, by ending a gzip member if one is open; `sync` is apart. */
export interface Growing extends Outlet {
  /** Of the bytes as they are stored. */
  readonly digest: Digest
  /** Drops whatever the file holds beyond the digest. It comes before the first write. */
  readonly cutBack: Io
  readonly sync: Io
}

export const growing = (path: string, digest: Digest): Opening<Growing> =>
  Effect.gen(function* () {
    const fs = yield* FileSystem
    let file: File | undefined
    const outlet = yield* output(path, (_, old) =>
      Effect.gen(function* () {
        file = yield* fs.open(path, { flag: "a" })
        if (old === undefined) yield* syncFolder(fs, Path.dirname(yield* destination(path)))
        const write = writeAll(file, path)
        return direct((bytes) => Effect.map(write(bytes), () => digest.add(bytes)))
      })
    )
    const sync = file ? Effect.mapError(file.sync, naming(path)) : Effect.void
    let unsealed = false
    return {
      digest,
      cutBack: file ? Effect.mapError(fs.truncate(path, digest.bytes), naming(path)) : Effect.void,
      write: (bytes) => Effect.suspend(() => ((unsealed = true), outlet.write(bytes))),
      seal: Effect.suspend(() => (unsealed ? ((unsealed = false), outlet.seal) : Effect.void)),
      sync,
      // A gzip file needs one member, even if that is empty.
      commit: Effect.suspend(() => (digest.bytes === 0 && isGzip(path) ? Effect.zipRight(outlet.seal, sync) : sync))
    }
  })
