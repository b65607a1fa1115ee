import * as fs from "node:fs"
import * as tty from "node:tty"
import * as Effect from "effect/Effect"
import { escapeKeepingLayout } from "../text/escape.ts"
import { muted, writeTo } from "./nodeStreams.ts"
import { direct, type Outlet } from "./outlet.ts"
import { writeAll } from "./writeFile.ts"

/** Only a device can be a terminal, and asking further loads modules that a run on files does without. */
export const isTerminal = (fd: 0 | 1 | 2): boolean => fs.fstatSync(fd).isCharacterDevice() && tty.isatty(fd)

/** On a regular file `process.stdout` loses the rest of a short write. */
const standard = (fd: 1 | 2, name: string): Outlet => {
  if (fs.fstatSync(fd).isFile()) return direct(writeAll(fd, name))
  const stream = muted(fd === 1 ? process.stdout : process.stderr)
  return direct((bytes) => writeTo(stream, name, bytes))
}

/** Output holds users' text, so on a terminal its control characters are shown rather than obeyed. */
export const stdout: Effect.Effect<Outlet> = Effect.sync(() => {
  const outlet = standard(1, "<stdout>")
  if (!isTerminal(1)) return outlet
  const decoder = new TextDecoder()
  return direct((bytes) => outlet.write(Buffer.from(escapeKeepingLayout(decoder.decode(bytes, { stream: true })))))
})

export const stderr: Effect.Effect<Outlet> = Effect.sync(() => standard(2, "<stderr>"))
