import * as Effect from "effect/Effect"
import { Diagnostic, type Job } from "../index.ts"
import { plural } from "../internal/text/escape.ts"
import { type ErrorFormat, isTerminal, tell, usesColor } from "./terminal.ts"

/** A terminal shows this many reports of each kind; a file or pipe gets them all. */
const SHOWN_OF_A_KIND = 5

const kindOf = (diagnostic: Diagnostic.Diagnostic): string =>
  diagnostic._tag === "Rejected" ? `Rejected (${diagnostic.reason._tag})` : diagnostic._tag

/** Writes each diagnostic to stderr. */
export const reporter = (
  format: ErrorFormat,
  summarise: boolean
): ((diagnostics: ReadonlyArray<Diagnostic.Diagnostic>) => Effect.Effect<void>) => {
  const options = { color: usesColor() }
  const seen = summarise && isTerminal() ? new Map<string, number>() : undefined
  const report = (diagnostic: Diagnostic.Diagnostic): string => {
    if (format === "json") return `${Diagnostic.toJson(diagnostic)}\n`
    if (seen === undefined) return `${Diagnostic.render(diagnostic, options)}\n`
    const kind = kindOf(diagnostic)
    const count = (seen.get(kind) ?? 0) + 1
    seen.set(kind, count)
    if (count <= SHOWN_OF_A_KIND) return `${Diagnostic.render(diagnostic, options)}\n`
    return count > SHOWN_OF_A_KIND + 1
      ? ""
      : `More lines are ${kind}; they are only counted. Redirect stderr to get each.\n\n`
  }
  return (diagnostics) =>
    Effect.suspend(() => {
      let text = ""
      for (const diagnostic of diagnostics) text += report(diagnostic)
      return text === "" ? Effect.void : tell(text)
    })
}

export const total = (counts: Readonly<Record<string, number>>): number =>
  Object.values(counts).reduce((a, b) => a + b, 0)

export const byKind = (counts: Readonly<Record<string, number>>): string =>
  Object.entries(counts)
    .map(([kind, count]) => `${count} ${kind}`)
    .join(", ")

export const closingCount = (verb: "skipped" | "found", { badLines }: Job.Summary): string =>
  `${verb} ${plural(total(badLines), "bad line")}: ${byKind(badLines)}\n`
