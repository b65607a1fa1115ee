import * as zlib from "node:zlib"
import type { PlatformError } from "@effect/platform/Error"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Stream from "effect/Stream"
import { ioError } from "./errors.ts"
import { type Borrower, chunksOf, muted, owned, writeTo } from "./nodeStreams.ts"
import type { Outlet } from "./outlet.ts"

const chunkSize = 256 << 10

export const isGzip = (path: string): boolean => path.toLowerCase().endsWith(".gz")

/** Reads every member. A cut-off file fails after its whole bytes, so the driver never sees the end of the input. */
export const gunzip = <R>(
  compressed: Stream.Stream<Uint8Array, PlatformError, R>,
  path: string,
  borrower?: Borrower
): Stream.Stream<Uint8Array, PlatformError, R> =>
  Stream.unwrapScoped(
    Effect.gen(function* () {
      const inflater = yield* owned(() => zlib.createGunzip({ chunkSize }), path)
      const broken = (cause: unknown): PlatformError => ioError("gunzip", path, cause, "InvalidData")
      let offered = 0
      const offer = (chunk: Uint8Array): Effect.Effect<void, PlatformError> =>
        Effect.gen(function* () {
          if (inflater.bytesWritten === offered) yield* writeTo(inflater, path, chunk)
          offered += chunk.length
          // zlib stops without a word at a zero byte after a member. That is fine only for padding.
          const unread = chunk.subarray(Math.max(0, chunk.length - (offered - inflater.bytesWritten)))
          if (unread.some((byte) => byte !== 0)) yield* broken("there is more after the last gzip member")
        })
      const feeder = yield* Stream.runForEach(compressed, offer).pipe(
        Effect.ensuring(Effect.sync(() => inflater.end())),
        Effect.forkScoped
      )
      return chunksOf(inflater, path, borrower).pipe(
        Stream.mapError((error) => broken(`broken gzip data: ${error.description}`)),
        // `Fiber.join` would hand the feeder's services, its scope among them, to whichever fiber reads last.
        Stream.concat(Stream.execute(Effect.flatten(Fiber.await(feeder))))
      )
    })
  )

/** Compresses what goes to an outlet. Each `seal` ends a member, so the file is then complete. */
export const gzipped = (outlet: Outlet, path: string): Outlet => {
  const compressed: Array<Uint8Array> = []
  let member: zlib.Gzip | undefined
  const deflater = (): zlib.Gzip =>
    (member ??= muted(zlib.createGzip({ chunkSize })).on("data", (data) => compressed.push(data)))
  const pass = Effect.suspend(() => Effect.forEach(compressed.splice(0), outlet.write, { discard: true }))
  const endMember = Effect.async<void>((resume) => {
    deflater()
      .on("end", () => resume(Effect.void))
      .end()
    member = undefined
  })
  return {
    write: (bytes) => Effect.suspend(() => Effect.zipRight(writeTo(deflater(), path, bytes), pass)),
    seal: Effect.all([endMember, pass, outlet.seal], { discard: true }),
    commit: outlet.commit
  }
}
