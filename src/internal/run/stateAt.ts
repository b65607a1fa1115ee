/** The machine's state at a line. */
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import { isDiagnostic } from "../diagnostic/errors.ts"
import type { Diagnostic } from "../diagnostic/types.ts"
import { nothing } from "../execute/collector.ts"
import { Driver } from "../execute/Driver.ts"
import { Start } from "../read/Start.ts"
import { drive, runWhile } from "../effect/stream.ts"
import { inputs } from "../io/input.ts"
import { filterActions } from "../machine/compose.ts"
import type { AnyPipeline } from "../execute/pipeline.ts"
import { Refused } from "../diagnostic/Refused.ts"
import { plural } from "../text/escape.ts"
import { setupOf } from "./driverFor.ts"
import { preflight } from "./preflight.ts"
import { Tally } from "./Tally.ts"
import type { AnyOptions, Summary } from "./types.ts"

interface Reached {
  readonly state: unknown
  readonly summary: Summary
  /** The bad line that reading stopped before. */
  readonly stoppedBy: Diagnostic | undefined
}

/** After line `last` of the last input, or at its end. A record of several lines counts once it has ended. */
export const stateAt = (
  pipeline: AnyPipeline,
  options: AnyOptions & { readonly input: ReadonlyArray<string> },
  last: number = Infinity
): Effect.Effect<Reached, unknown, FileSystem> =>
  Effect.gen(function* () {
    yield* preflight(options.input, {})
    let opened = 0
    const isBeyond = (line: number): boolean => line > last && opened === options.input.length
    // The driver takes a chunk at a time, so the lines that share one with the last are given no effect.
    const machine = filterActions(pipeline.machine, (): boolean => !isBeyond(reader.place.line + reader.cells.breaks))
    const driver = new Driver(pipeline.input.document, machine, nothing, { ...setupOf(options), inTurn: true })
    const { reader } = driver
    const batches = drive(inputs(options.input, { lendTo: driver }), {
      *feed(chunk: Uint8Array) {
        yield* driver.feed(chunk)
        if (chunk instanceof Start) opened++
      },
      finish: () => driver.close()
    })

    const tally = new Tally()
    const found = yield* runWhile(batches, ({ diagnostics }) => {
      const skipped = diagnostics.filter(({ line }) => !isBeyond(line))
      tally.addBadLines(skipped)
      return Effect.as(skipped.length > 0 ? options.onBadLines!(skipped) : Effect.void, !isBeyond(reader.place.line))
    }).pipe(Effect.as(undefined), Effect.catchIf(isDiagnostic, Effect.succeed))
    const lines = reader.place.line - 1
    if (found === undefined && last !== Infinity && lines < last)
      return yield* new Refused({ message: `there is no line ${last}: ${reader.source} has ${plural(lines, "line")}` })
    const stoppedBy = found && isBeyond(found.line) ? undefined : found
    return { state: driver.fold.state, summary: tally.summary, stoppedBy }
  })
