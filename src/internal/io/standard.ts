import * as fs from "node:fs"
import type { Writable } from "node:stream"
import * as Effect from "effect/Effect"
import { escapeKeepingLayout } from "../text/escape.ts"
import { muted, writeTo } from "./nodeStreams.ts"
import { direct, type Outlet } from "./outlet.ts"

const STDOUT = "<stdout>"

/** On a regular file `process.stdout` loses the rest of a short write; a file stream retries it and reports why. */
const standard = (fd: 1 | 2): Writable & { readonly isTTY?: boolean } =>
  muted(
    fs.fstatSync(fd).isFile()
      ? fs.createWriteStream("", { fd, autoClose: false })
      : fd === 1
        ? process.stdout
        : process.stderr
  )

/** Output holds users' text, so on a terminal its control characters are shown rather than obeyed. */
export const stdout: Effect.Effect<Outlet> = Effect.sync(() => {
  const stream = standard(1)
  if (!stream.isTTY) return direct((bytes) => writeTo(stream, STDOUT, bytes))
  const decoder = new TextDecoder()
  return direct((bytes) => writeTo(stream, STDOUT, escapeKeepingLayout(decoder.decode(bytes, { stream: true }))))
})

export const stderr: Effect.Effect<Outlet> = Effect.sync(() => {
  const stream = standard(2)
  return direct((bytes) => writeTo(stream, "<stderr>", bytes))
})
