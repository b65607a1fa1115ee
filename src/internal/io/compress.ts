import type { Transform } from "node:stream"
import * as Effect from "effect/Effect"
import { type Codec, compressor } from "./compression.ts"
import { muted, writeTo } from "./nodeStreams.ts"
import type { Outlet } from "./outlet.ts"

const CHUNK_BYTES = 256 << 10

/** Compresses what goes to an outlet. Each `seal` ends a gzip member or a zstd frame, so the file is then complete. */
export const compress = (outlet: Outlet, codec: Codec, path: string): Outlet => {
  const compressed: Array<Uint8Array> = []
  let member: Transform | undefined
  const current = (): Transform =>
    (member ??= muted(compressor(codec, CHUNK_BYTES)).on("data", (data) => compressed.push(data)))
  const pass = Effect.suspend(() => Effect.forEach(compressed.splice(0), outlet.write, { discard: true }))
  const endMember = Effect.async<void>((resume) => {
    current()
      .on("end", () => resume(Effect.void))
      .end()
    member = undefined
  })
  return {
    write: (bytes) => Effect.suspend(() => Effect.zipRight(writeTo(current(), path, bytes), pass)),
    seal: Effect.all([endMember, pass, outlet.seal], { discard: true }),
    commit: outlet.commit,
    deferred: true
  }
}
