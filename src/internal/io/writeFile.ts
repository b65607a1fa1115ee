/** A file that is open for writing. Its errors name it as the user did. */
import * as fs from "node:fs"
import type { PlatformError } from "@effect/platform/Error"
import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import { attempt, type Io, ioError } from "./errors.ts"

export const openFile = (
  path: string,
  flags: string | number,
  name = path,
  mode?: number
): Effect.Effect<number, PlatformError, Scope> =>
  Effect.acquireRelease(
    attempt("open", name, () => fs.openSync(path, flags, mode)),
    (fd) => Effect.ignore(attempt("close", name, () => fs.closeSync(fd)))
  )

/** Waited for even by an interruption, so that the descriptor is not closed under it. */
const call = (method: string, name: string, start: (done: fs.NoParamCallback) => void): Io =>
  Effect.uninterruptible(
    Effect.async((resume) => start((error) => resume(error ? Effect.fail(ioError(method, name, error)) : Effect.void)))
  )

/** `writeFile` carries on after a short write, and so learns why it was short. */
export const writeAll =
  (fd: number, name: string) =>
  (bytes: Uint8Array): Io =>
    bytes.length === 0 ? Effect.void : call("write", name, (done) => fs.writeFile(fd, bytes, done))

export const sync = (fd: number, name: string): Io => call("sync", name, (done) => fs.fsync(fd, done))

/** Makes the names in a folder durable. Not every platform can. */
export const syncFolder = (folder: string): Effect.Effect<void> =>
  Effect.ignore(Effect.scoped(Effect.flatMap(openFile(folder, "r"), (fd) => sync(fd, folder))))
