/** Sinks that write each value as a line, and slow the stream to the pace of their reader. Bytes pass as they are. */
import type { PlatformError } from "@effect/platform/Error"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Sink from "effect/Sink"
import { render } from "./internal/diagnostic/render.ts"
import type { Report } from "./internal/diagnostic/types.ts"
import type { Format } from "./internal/format/types.ts"
import type { Compression } from "./internal/io/compression.ts"
import { asIoError } from "./internal/io/errors.ts"
import { output } from "./internal/io/output.ts"
import * as sinks from "./internal/effect/sinks.ts"
import * as standard from "./internal/io/standard.ts"
import { outputSyntax } from "./internal/execute/pipeline.ts"
import { checkOptions } from "./internal/text/options.ts"

export interface Options<A> {
  /** Without one, strings and numbers print as they are, and anything else as JSON. */
  readonly format?: Format<A> | undefined
}

export interface FileOptions<A> extends Options<A> {
  /** By default it goes by the extension: `.gz` is gzip, and `.zst` is zstd. */
  readonly compression?: Compression | undefined
}

/** Ends quietly if the reader goes away. */
export const stdout = <A = unknown>(options: Options<A> = {}): Sink.Sink<void, NoInfer<A>, never, PlatformError> =>
  sinks.lineSink(standard.stdout, outputSyntax(checkOptions("Sink.stdout", options, ["format"]).format))

/** Replaces a regular file atomically, once the stream has ended well. It fails if another run is writing that file. */
export const file = <A = unknown>(
  path: string,
  options: FileOptions<A> = {}
): Sink.Sink<void, NoInfer<A>, never, PlatformError, FileSystem> => {
  const { compression, format } = checkOptions("Sink.file", options, ["format", "compression"])
  return sinks.lineSink(Effect.mapError(output(path, { compression }), asIoError(path)), outputSyntax(format))
}

/** Writes diagnostics to stderr, as the command does. */
export const reports = (): Sink.Sink<void, Report, never, PlatformError> =>
  Sink.mapInput(sinks.lineSink(standard.stderr, undefined), (report: Report) => render(report))

type Sinks = Readonly<Record<string, sinks.AnySink>>

type Routed<M extends Sinks, In> = Sink.Sink<
  { readonly [K in keyof M]: sinks.PartsOf<M[K]>["result"] },
  In,
  never,
  sinks.PartsOf<M[keyof M]>["error"],
  sinks.PartsOf<M[keyof M]>["services"]
>

/** Sends each output to the sink named by its `_tag`, at the pace of the slowest. A tag without a sink does not compile. */
export const route = <M extends Sinks>(
  byTag: M
): Routed<M, { [K in keyof M]: { readonly _tag: K } & sinks.PartsOf<M[K]>["input"] }[keyof M]> =>
  sinks.route(byTag, (whole) => whole)

/** As `route`, for the labelled outputs of `Machine.all`: each sink receives the `value` alone. */
export const routeValues = <M extends Sinks>(
  byTag: M
): Routed<M, { [K in keyof M]: { readonly _tag: K; readonly value: sinks.PartsOf<M[K]>["input"] } }[keyof M]> =>
  sinks.route(byTag, ({ value }) => value)
