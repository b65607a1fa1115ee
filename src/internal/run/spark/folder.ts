/** The output folder. It is built under a hidden name beside its own, and appears only when it is whole. */
import * as nodeFs from "node:fs"
import * as Path from "node:path"
import type { PlatformError } from "@effect/platform/Error"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import { attempt, naming } from "../../io/errors.ts"
import { complete } from "../../io/outlet.ts"
import { replacing } from "../../io/replacing.ts"
import { uniqueName } from "../../io/paths.ts"
import { frame, lastFrame, messages } from "./frames.ts"
import { isOutput } from "./pieces.ts"
import { fileIn } from "./spec.ts"

/** Holds all that the job shares with its executors, until the scope ends. They must run as its owner. */
export const workFolder = (target: string): Effect.Effect<string, PlatformError, FileSystem | Scope> =>
  Effect.gen(function* () {
    const fs = yield* FileSystem
    const path = Path.join(Path.dirname(Path.resolve(target)), uniqueName())
    yield* Effect.acquireRelease(Effect.mapError(fs.makeDirectory(path, { mode: 0o700 }), naming(target)), () =>
      Effect.ignore(fs.remove(path, { recursive: true }))
    )
    return path
  })

/** The messages of a file, which stays open until the scope ends. */
export const stored = <M>(path: string): Effect.Effect<Iterable<M>, PlatformError, Scope> =>
  Effect.acquireRelease(
    attempt("open", path, () => nodeFs.openSync(path, "r")),
    (fd) => Effect.sync(() => nodeFs.closeSync(fd))
  ).pipe(Effect.map(messages<M>))

export const store = (path: string, all: ReadonlyArray<unknown>): Effect.Effect<void, PlatformError> =>
  attempt("write", path, () => nodeFs.writeFileSync(path, Buffer.concat([...all.map((own) => frame(own)), lastFrame])))

/** The files that the merge has written, which the driver lists once every task has finished. */
export const written = (work: string): Effect.Effect<Array<string>, PlatformError> =>
  Effect.scoped(Effect.map(stored<Array<string>>(fileIn(work, "manifest")), (lists) => [...lists].flat().sort()))

/** Numbers the parts and moves them into place. A header is a part of its own, as is an output of nothing. */
export const publish = (
  work: string,
  header: Uint8Array,
  target: string
): Effect.Effect<void, PlatformError, FileSystem> =>
  Effect.gen(function* () {
    const fs = yield* FileSystem
    const parts = (yield* written(work)).filter(isOutput)
    if (header.length > 0 || parts.length === 0) {
      const outlet = yield* replacing(Path.join(work, "header"))
      yield* Effect.zipRight(outlet.write(header), complete([outlet]))
      parts.unshift("header")
    }
    const whole = Path.join(work, "whole")
    const digits = Math.max(5, String(parts.length).length)
    yield* fs.makeDirectory(whole)
    for (const [index, part] of parts.entries())
      yield* fs.rename(Path.join(work, part), Path.join(whole, `part-${String(index).padStart(digits, "0")}`))
    // Committing a file also syncs the folder that the parts are now in.
    yield* complete([yield* replacing(Path.join(whole, "_SUCCESS"))])
    yield* Effect.mapError(fs.rename(whole, target), naming(target))
  }).pipe(Effect.scoped)
