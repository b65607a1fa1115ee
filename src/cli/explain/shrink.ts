/** `linemill shrink`. */
import * as Effect from "effect/Effect"
import { Explain, Job, type Pipeline } from "../../index.ts"
import { joined } from "../../internal/run/explain/diff.ts"
import { isTerminal } from "../../internal/io/standard.ts"
import { escapeControls, escapeKeepingLayout, plural } from "../../internal/text/escape.ts"
import { exitCodes, type Task } from "../exit.ts"
import { inputOptions } from "../inputOptions.ts"
import { paramsOf } from "../named.ts"
import { isInteractive, show, tell } from "../terminal.ts"
import { checkFixture, saveFixture } from "./fixture.ts"
import type { ExplainFlags } from "./flags.ts"

const REDRAW_MS = 100

/** A terminal has one line, which is drawn again. Anything else gets a line each time that a tenth is left. */
const progress = (): NonNullable<Explain.ShrinkOptions["onProgress"]> => {
  let [told, drawnAt] = [Infinity, 0]
  return ({ lines, trials }) => {
    const text = `shrinking: ${plural(lines, "line")} after ${plural(trials, "trial")}`
    if (isInteractive() ? Date.now() - drawnAt < REDRAW_MS : lines * 10 > told || lines === told) return
    ;[told, drawnAt] = [lines, Date.now()]
    process.stderr.write(isInteractive() ? `\r${text}\x1b[K\r` : `${text}\n`)
  }
}

/** Several files are each put under their name, as `head` does. */
const printed = (files: Explain.Shrunk["files"]): Array<Uint8Array> =>
  files.flatMap(({ bytes, source }, index) =>
    files.length === 1 ? [bytes] : [Buffer.from(`${index > 0 ? "\n" : ""}==> ${escapeControls(source)} <==\n`), bytes]
  )

/** A file or a pipe gets the bytes themselves. */
const safe = (bytes: Uint8Array): Uint8Array =>
  Buffer.from(escapeKeepingLayout(Buffer.from(bytes).toString().replaceAll("\r\n", "\n")))

const origins = ({ lines, source }: Explain.ShrunkFile): string =>
  `kept of ${escapeControls(source)}: ${lines.slice(0, 30).join(", ") || "nothing"}${lines.length > 30 ? ", …" : ""}\n`

export const shrink = (
  pipeline: Pipeline.Any,
  against: Pipeline.Any | undefined,
  paths: ReadonlyArray<string>,
  flags: ExplainFlags
): Task =>
  Effect.gen(function* () {
    const { errorFormat, fixture, onError } = flags
    if (flags.againstParam && !against) return yield* new Job.Refused({ message: "--against-param needs --against" })
    if (fixture !== undefined) yield* checkFixture(fixture)
    const isTold = errorFormat === "human"
    const options: Explain.ShrinkOptions = {
      ...(yield* inputOptions(against ? yield* joined(pipeline, against) : pipeline, paths, flags)),
      against,
      againstParams: yield* paramsOf("--against-param", flags.againstParam),
      onError,
      onProgress: isTold && flags.progress ? progress() : undefined
    }
    const { failure, files, trials } = yield* Effect.ensuring(
      Explain.shrink(pipeline, options),
      options.onProgress && isInteractive() ? tell("\x1b[K") : Effect.void
    )
    yield* show(isTerminal(1) ? printed(files).map(safe) : printed(files))
    const size = plural(
      files.reduce((sum, { lines }) => sum + lines.length, 0),
      "line"
    )
    if (isTold)
      yield* tell(
        `${escapeControls(failure)}\n${files.map(origins).join("")}shrunk to ${size} in ${plural(trials, "trial")}\n`
      )
    if (fixture === undefined) return exitCodes.done
    const written = yield* saveFixture(fixture, pipeline, files, options)
    if (isTold) yield* tell(`wrote ${escapeControls(written.join(", "))}\n`)
    return exitCodes.done
  })
