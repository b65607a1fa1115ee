/** Outputs that grow in place, as those of a checkpointed or followed run do. */
import * as fs from "node:fs"
import * as Path from "node:path"
import type { PlatformError } from "@effect/platform/Error"
import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import type { Refused } from "../diagnostic/Refused.ts"
import { isCompressed } from "./compression.ts"
import { attempt, type Io } from "./errors.ts"
import { lock, lockOpenFile } from "./lock.ts"
import { direct, type Outlet } from "./outlet.ts"
import { output, type OutputOptions } from "./output.ts"
import { destination, fileId, statOrNothing } from "./paths.ts"
import { openFile, sync, syncFolder, writeAll } from "./writeFile.ts"

type Opening<A> = Effect.Effect<A, PlatformError | Refused, Scope>

/** An account of the bytes as they are stored, which starts with those that the file is to keep. */
export interface Written {
  readonly bytes: number
  add(chunk: Uint8Array): void
}

/**
 * Its `seal` lets a reader see everything written, by ending a compressed member if one is open; `sync` is apart. Each
 * of them fails, as a write does, if anyone else has changed the file's length or taken it from its path.
 */
export interface Growing<W extends Written = Written> extends Outlet {
  readonly digest: W
  /** Drops whatever the file holds beyond the digest. It comes before the first write. */
  readonly cutBack: Io
  readonly sync: Io
}

interface InPlace {
  readonly write: Outlet["write"]
  readonly check: Io
  readonly cutBack: Io
  readonly sync: Io
}

const inPlace = (path: string, written: Written, role: string): Opening<InPlace> =>
  Effect.gen(function* () {
    yield* lock(path, role)
    const absolute = Path.resolve(path)
    const isNew = statOrNothing(path) === undefined
    const fd = yield* openFile(path, "a")
    const opened = fs.fstatSync(fd, { bigint: true })
    yield* lockOpenFile(opened, path, role)
    if (isNew) yield* syncFolder(Path.dirname(yield* destination(path)))
    let isCutBack = false

    const check = attempt("write", path, () => {
      const now = statOrNothing(absolute)
      if (now === undefined) throw new Error("it was moved or deleted while it was being written")
      if (fileId(now) !== fileId(opened)) throw new Error("it was replaced while it was being written")
      if (now.size < written.bytes) throw new Error("it was truncated while it was being written")
      if (now.size > written.bytes && isCutBack) throw new Error("something else is writing to it")
    })
    const cut = attempt("truncate", path, () => {
      fs.truncateSync(absolute, written.bytes)
      isCutBack = true
    })
    const append = (bytes: Uint8Array): Io => Effect.map(writeAll(fd, path)(bytes), () => written.add(bytes))
    return {
      write: (bytes) => Effect.zipRight(check, Effect.uninterruptible(append(bytes))),
      check,
      cutBack: Effect.zipRight(check, cut),
      sync: Effect.zipRight(sync(fd, path), check)
    }
  })

export const growing = <W extends Written>(path: string, digest: W, options: OutputOptions = {}): Opening<Growing<W>> =>
  Effect.gen(function* () {
    // A pipe or a device needs none of these.
    let file: Omit<InPlace, "write"> = { check: Effect.void, cutBack: Effect.void, sync: Effect.void }
    const regular = Effect.map(inPlace(path, digest, options.role ?? "output"), (own) => direct((file = own).write))
    const outlet = yield* output(path, options, regular)
    let unsealed = false
    const needsMember = (): boolean => digest.bytes === 0 && isCompressed(path, options.compression)
    return {
      digest,
      cutBack: file.cutBack,
      write: (bytes) => Effect.suspend(() => ((unsealed = true), outlet.write(bytes))),
      seal: Effect.suspend(() => (unsealed ? ((unsealed = false), outlet.seal) : file.check)),
      sync: file.sync,
      // A compressed file needs one member, even if that is empty.
      commit: Effect.suspend(() => (needsMember() ? Effect.zipRight(outlet.seal, file.sync) : file.sync))
    }
  })
