/** The command's own words. */
import type { PlatformError } from "@effect/platform/Error"
import * as Effect from "effect/Effect"
import { isClosedPipe } from "../internal/io/errors.ts"
import type { Outlet } from "../internal/io/outlet.ts"
import { isTerminal, stderr, stdout } from "../internal/io/standard.ts"
import { writeToString } from "../internal/text/ByteWriter.ts"
import { escapeControls, escapeKeepingLayout } from "../internal/text/escape.ts"
import { writeJson } from "../internal/text/json.ts"

export type ErrorFormat = "human" | "json"

/** Whether stderr, or stdout, is a terminal that can redraw a line. */
export const isInteractive = (fd: 1 | 2 = 2): boolean => isTerminal(fd) && process.env["TERM"] !== "dumb"

export const usesColor = (fd: 1 | 2 = 2): boolean => isInteractive(fd) && !process.env["NO_COLOR"]

let errors: Outlet | undefined

/** A failure to report is no reason to lose the output, so it is ignored. */
export const tell = (text: string | Uint8Array): Effect.Effect<void> =>
  Effect.gen(function* () {
    errors ??= yield* stderr
    yield* Effect.ignore(errors.write(typeof text === "string" ? Buffer.from(text) : text))
  })

/** Prints what a subcommand was asked for, to stdout, and says whether anyone is still reading. */
export const show = (content: string | Iterable<Uint8Array>): Effect.Effect<boolean, PlatformError> =>
  Effect.gen(function* () {
    const outlet = yield* stdout
    for (const piece of typeof content === "string" ? [Buffer.from(content)] : content) yield* outlet.write(piece)
    return true
  }).pipe(Effect.catchIf(isClosedPipe, () => Effect.succeed(false)))

export const jsonLine = (object: object): string => `${escapeControls(writeToString(writeJson, object))}\n`

export const errorLine = (message: string): string =>
  `${usesColor() ? "\x1b[1;31merror\x1b[0m" : "error"}: ${escapeKeepingLayout(message)}\n`
