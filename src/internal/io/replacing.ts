/** Files that appear whole or not at all. Each is written under a temporary name, which the end of the scope removes. */
import * as fs from "node:fs"
import * as os from "node:os"
import * as Path from "node:path"
import type { PlatformError } from "@effect/platform/Error"
import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import { copyAccess, copyOwner } from "./access.ts"
import { asIoError, attempt, failedWith, type Io, naming } from "./errors.ts"
import { openInput } from "./input.ts"
import { forEachChunk } from "./InputFile.ts"
import { removeOnExit } from "./leftovers.ts"
import { lockOpenFile } from "./lock.ts"
import type { Outlet } from "./outlet.ts"
import { destination, statOrNothing, uniqueName } from "./paths.ts"
import { openFile, sync, syncFolder, writeAll } from "./writeFile.ts"

type Opening<A> = Effect.Effect<A, PlatformError, Scope>

const PRIVATE = 0o600

interface Temporary {
  readonly path: string
  readonly fd: number
}

const create = (path: string, mode: number, name: string): Opening<Temporary> =>
  Effect.gen(function* () {
    yield* removeOnExit(path)
    yield* Effect.addFinalizer(() => Effect.ignore(attempt("remove", name, () => fs.unlinkSync(path))))
    return { path, fd: yield* openFile(path, "wx", name, mode) }
  })

const rename = (temporary: Temporary, target: string, name: string): Io =>
  Effect.zipRight(
    attempt("rename", name, () => fs.renameSync(temporary.path, target)),
    syncFolder(Path.dirname(target))
  )

/** For a file that can be written to but not replaced, as one that is mounted into a container. */
const overwrite = (temporary: Temporary, target: string, name: string): Io =>
  Effect.gen(function* () {
    const source = yield* openInput(temporary.path, { compression: "none" })
    const fd = yield* openFile(target, fs.constants.O_WRONLY, name)
    yield* Effect.mapError(lockOpenFile(fs.fstatSync(fd, { bigint: true }), name, "output"), asIoError(name))
    yield* attempt("truncate", name, () => fs.ftruncateSync(fd))
    yield* forEachChunk(source, writeAll(fd, name))
    yield* sync(fd, name)
  }).pipe(Effect.scoped, Effect.mapError(naming(name)))

/** Where a path leads, and the file that is there. A rename would replace even one that its owner has write-protected. */
const replaceable = (path: string): Effect.Effect<{ target: string; old: fs.BigIntStats | undefined }, PlatformError> =>
  Effect.gen(function* () {
    const target = yield* destination(path)
    const old = statOrNothing(target)
    if (old) yield* attempt("open", path, () => fs.accessSync(target, fs.constants.W_OK))
    return { target, old }
  })

/** Open to whoever the old file was open to, and to nobody else. */
export const replacing = (path: string): Opening<Outlet> =>
  Effect.gen(function* () {
    const { old, target } = yield* replaceable(path)
    const beside = create(Path.join(Path.dirname(target), uniqueName()), old ? PRIVATE : 0o666, path)
    const temporary = yield* old === undefined
      ? beside
      : Effect.catchIf(beside, failedWith("EACCES", "EROFS"), () =>
          create(Path.join(os.tmpdir(), uniqueName()), PRIVATE, path)
        )
    const isBeside = Path.dirname(temporary.path) === Path.dirname(target)

    // As late as can be, since the old file's permissions may be narrowed during the run.
    const takeAccess = attempt("chmod", path, () => {
      const latest = statOrNothing(target) ?? old
      if (latest && isBeside) copyAccess(target, latest, temporary.fd)
    })
    const inPlace = overwrite(temporary, target, path)
    return {
      write: writeAll(temporary.fd, path),
      seal: Effect.zipRight(takeAccess, sync(temporary.fd, path)),
      commit: isBeside ? Effect.catchIf(rename(temporary, target, path), failedWith("EBUSY"), () => inPlace) : inPlace,
      deferred: true
    }
  })

/** Open to its owner alone, and only ever replaced in one step. The caller holds its lock. */
export const replacingPrivately = (path: string, temporaryName: string): Opening<Outlet> =>
  Effect.gen(function* () {
    const { old, target } = yield* replaceable(path)
    const temporary = yield* create(Path.join(Path.dirname(target), temporaryName), PRIVATE, path)
    if (old) copyOwner(old, temporary.fd)
    return {
      write: writeAll(temporary.fd, path),
      seal: sync(temporary.fd, path),
      commit: rename(temporary, target, path)
    }
  })
