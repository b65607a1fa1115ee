/** Opens an output by its path, whatever lies behind that. */
import * as Path from "node:path"
import type { PlatformError } from "@effect/platform/Error"
import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import { Refused } from "../diagnostic/Refused.ts"
import { binaryExtension } from "./binaryFormats.ts"
import { compress } from "./compress.ts"
import { type Compression, compressionOf, whyUnavailable } from "./compression.ts"
import { ioError } from "./errors.ts"
import { ifPossible, lock } from "./lock.ts"
import { openPipe, writeTo } from "./nodeStreams.ts"
import { direct, type Outlet } from "./outlet.ts"
import { statOrNothing } from "./paths.ts"
import { replacing } from "./replacing.ts"
import { stderr, stdout } from "./standard.ts"
import { openFile, writeAll } from "./writeFile.ts"

type Opening = Effect.Effect<Outlet, PlatformError | Refused, Scope>

export interface OutputOptions {
  /** By default it goes by the extension. */
  readonly compression?: Compression | undefined
  /** What messages call it. */
  readonly role?: string | undefined
}

export const isStdout = (path: string): boolean => path === "-" || path === "/dev/stdout" || path === "/dev/fd/1"

/** Refuses a name that promises what cannot be written. */
export const checkOutputName = (path: string, options: OutputOptions): Effect.Effect<void, Refused> =>
  Effect.suspend(() => {
    const extension = binaryExtension(path)
    const why = extension
      ? `linemill writes lines of text, not ${extension} files. Use another extension, and .gz or .zst to compress`
      : whyUnavailable(compressionOf(path, options.compression))
    const name = isStdout(path) ? "<stdout>" : path
    return why ? new Refused({ message: `cannot write the ${options.role ?? "output"} ${name}: ${why}` }) : Effect.void
  })

const stored = (path: string, regular: Opening): Opening =>
  Effect.gen(function* () {
    if (isStdout(path)) return yield* stdout
    if (path === "/dev/stderr" || path === "/dev/fd/2") return yield* stderr
    const info = statOrNothing(path)
    if (info?.isDirectory() || path.endsWith(Path.sep))
      return yield* ioError("open", path, "it is a directory", "BadResource")
    if (info?.isFIFO()) {
      const pipe = yield* openPipe(path)
      return direct((bytes) => writeTo(pipe, path, bytes))
    }
    // A descriptor that the shell opened is written to, even where a regular file lies behind it.
    if ((info === undefined || info.isFile()) && !path.startsWith("/dev/fd/")) return yield* regular
    return direct(writeAll(yield* openFile(path, "a"), path))
  })

/** `-` is stdout. A regular file is opened by `regular`; by default it is locked, and replaced in one step. */
export const output = (
  path: string,
  options: OutputOptions = {},
  // Even without the lock, no two runs could mix their lines in it.
  regular: Opening = Effect.zipRight(ifPossible(lock(path, options.role ?? "output")), replacing(path))
): Opening =>
  Effect.gen(function* () {
    yield* checkOutputName(path, options)
    const codec = compressionOf(path, options.compression)
    const outlet = yield* stored(path, regular)
    return codec === "none" ? outlet : compress(outlet, codec, path)
  })
