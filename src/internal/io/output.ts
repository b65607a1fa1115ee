import * as Path from "node:path"
import type { PlatformError } from "@effect/platform/Error"
import { type File, FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import type { Scope } from "effect/Scope"
import { ioError, naming } from "./errors.ts"
import { compress } from "./compress.ts"
import { checkAvailable, compressionOf } from "./compression.ts"
import { openPipe, writeTo } from "./nodeStreams.ts"
import { direct, type Outlet } from "./outlet.ts"
import { destination, statIfPresent, syncFolder, uniqueName } from "./paths.ts"
import { stderr, stdout } from "./standard.ts"

type Opening = Effect.Effect<Outlet, PlatformError, FileSystem | Scope>

export const isStdout = (path: string): boolean => path === "-" || path === "/dev/stdout" || path === "/dev/fd/1"

export const writeAll =
  (file: File, path: string): Outlet["write"] =>
  (bytes) =>
    bytes.length === 0 ? Effect.void : Effect.mapError(file.writeAll(bytes), naming(path))

/** Writes beside the target, and renames over it on commit. Until then, the end of the scope removes what was written. */
export const replacing = (path: string, old: File.Info | undefined, temporaryName?: string): Opening =>
  Effect.gen(function* () {
    const fs = yield* FileSystem
    const target = yield* destination(path)
    // A rename would replace even a file that its owner has write-protected.
    if (old) yield* fs.access(target, { writable: true })
    const folder = Path.dirname(target)
    const temporary = Path.join(folder, temporaryName ?? uniqueName())
    yield* Effect.addFinalizer(() => Effect.ignore(fs.remove(temporary)))
    const file = yield* fs.open(temporary, { flag: "wx", mode: old ? 0o600 : 0o666 })
    if (old) {
      // Only the superuser may give a file away, but its group may still be ours to keep.
      const [uid, gid] = [Option.getOrElse(old.uid, () => -1), Option.getOrElse(old.gid, () => -1)]
      yield* Effect.ignore(Effect.orElse(fs.chown(temporary, uid, gid), () => fs.chown(temporary, -1, gid)))
      yield* fs.chmod(temporary, old.mode & 0o7777)
    }
    return {
      write: writeAll(file, path),
      seal: Effect.mapError(file.sync, naming(path)),
      commit: Effect.zipRight(Effect.mapError(fs.rename(temporary, target), naming(path)), syncFolder(fs, folder)),
      deferred: true
    }
  }).pipe(Effect.mapError(naming(path)))

type OpenRegular = (path: string, old: File.Info | undefined) => Opening

const plainOutput = (path: string, regular: OpenRegular): Opening =>
  Effect.gen(function* () {
    if (isStdout(path)) return yield* stdout
    if (path === "/dev/stderr" || path === "/dev/fd/2") return yield* stderr
    const info = yield* statIfPresent(path)
    if (info?.type === "Directory" || path.endsWith(Path.sep))
      return yield* ioError("open", path, "it is a directory", "BadResource")
    if (info?.type === "FIFO") {
      const pipe = yield* openPipe(path, "write")
      return direct((bytes) => writeTo(pipe, path, bytes))
    }
    // A descriptor that the shell opened is written to, even where a regular file lies behind it.
    if ((info === undefined || info.type === "File") && !path.startsWith("/dev/fd/")) return yield* regular(path, info)
    return direct(writeAll(yield* (yield* FileSystem).open(path, { flag: "a" }), path))
  })

/** The outlet for a path: `-` is stdout, a regular file is by default replaced atomically, and `.gz` is compressed. */
export const output = (path: string, regular: OpenRegular = replacing): Opening =>
  Effect.gen(function* () {
    const codec = compressionOf(path)
    yield* checkAvailable(codec, path)
    const outlet = yield* plainOutput(path, regular)
    return codec === "none" ? outlet : compress(outlet, codec, path)
  })
