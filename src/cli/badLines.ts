import * as Effect from "effect/Effect"
import type { Diagnostic, Job } from "../index.ts"
import { humanWriter, writeJsonReport } from "../internal/diagnostic/render.ts"
import { LF } from "../internal/text/bytes.ts"
import { ByteWriter } from "../internal/text/ByteWriter.ts"
import { plural } from "../internal/text/escape.ts"
import { exitCodes } from "./exit.ts"
import { withFlagsInHint } from "./flagNames.ts"
import { type ErrorFormat, isInteractive, jsonLine, tell, usesColor } from "./terminal.ts"

/** A terminal shows this many reports of each kind; a file or pipe gets them all. */
const SHOWN_OF_A_KIND = 5

const kindOf = (diagnostic: Diagnostic.Diagnostic): string =>
  diagnostic._tag === "Rejected" ? `Rejected (${diagnostic.reason._tag})` : diagnostic._tag

/** Writes each diagnostic to stderr. */
export const reporter = (
  format: ErrorFormat,
  summarise: boolean
): ((diagnostics: ReadonlyArray<Diagnostic.Diagnostic>) => Effect.Effect<void>) => {
  const write = format === "json" ? writeJsonReport : humanWriter(usesColor())
  const seen = summarise && format === "human" && isInteractive() ? new Map<string, number>() : undefined
  const out = new ByteWriter()
  const isShown = (diagnostic: Diagnostic.Diagnostic): boolean => {
    if (seen === undefined) return true
    const kind = kindOf(diagnostic)
    const count = (seen.get(kind) ?? 0) + 1
    seen.set(kind, count)
    if (count === SHOWN_OF_A_KIND + 1) out.text(`More lines are ${kind}; redirect stderr to see each.\n\n`)
    return count <= SHOWN_OF_A_KIND
  }
  return (diagnostics) =>
    Effect.suspend(() => {
      for (const diagnostic of diagnostics) {
        if (!isShown(diagnostic)) continue
        write(out, withFlagsInHint(diagnostic))
        out.byte(LF)
      }
      return out.length === 0 ? Effect.void : tell(out.lend())
    })
}

export const total = (counts: Readonly<Record<string, number>>): number =>
  Object.values(counts).reduce((a, b) => a + b, 0)

export const byKind = (counts: Readonly<Record<string, number>>): string =>
  Object.entries(counts)
    .map(([kind, count]) => `${count} ${kind}`)
    .join(", ")

/** The output differs from what the machine gave, so the user must hear of it, however the run ends. */
export const tellFormulas = ({ escapedFormulas: count }: Job.Summary, format: ErrorFormat): Effect.Effect<void> => {
  if (count === 0) return Effect.void
  if (format === "json") return tell(jsonLine({ _tag: "EscapedFormulas", count }))
  const advice = "To print them as they are, give Format.csv the option escapeFormulas: false"
  return tell(`put a ' before ${plural(count, "cell")} that a spreadsheet would run as a formula. ${advice}\n`)
}

/** Ends a run that did not fail: tells how many bad lines it had, and gives the exit code. */
export const conclude = (
  verb: "skipped" | "found",
  { badLines, cutShort }: Pick<Job.Summary, "badLines" | "cutShort">,
  format: ErrorFormat
): Effect.Effect<number> =>
  Effect.gen(function* () {
    const count = total(badLines)
    if (count === 0 || cutShort) return exitCodes.done
    if (format === "human") yield* tell(`${verb} ${plural(count, "bad line")}: ${byKind(badLines)}\n`)
    return verb === "skipped" ? exitCodes.skipped : exitCodes.badLine
  })
