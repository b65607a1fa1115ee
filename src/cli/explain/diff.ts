/** `linemill diff`. */
import * as Chunk from "effect/Chunk"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Stream from "effect/Stream"
import { Diagnostic, Explain, type Pipeline } from "../../index.ts"
import { runWhile } from "../../internal/io/runWhile.ts"
import { joined } from "../../internal/run/explain/diff.ts"
import { plural } from "../../internal/text/escape.ts"
import { exitCodes, type Task } from "../exit.ts"
import { withFlagsInHint } from "../flagNames.ts"
import { inputOptions } from "../inputOptions.ts"
import { paramsOf } from "../named.ts"
import { jsonLine, show, tell } from "../terminal.ts"
import type { ExplainFlags } from "./flags.ts"
import { bold, callJson, callText, dim, firstFew, heading, prints, red, stageAndKey } from "./text.ts"
import { bounded, shown } from "./values.ts"

const SHOWN = 10
/** A state is repeated in every difference, however large it is. */
const STATE_VALUES = 100

const resultText = (side: string, { badLine, isCut, outputs, steps }: Explain.Result): string => {
  const fault =
    badLine &&
    red(badLine._tag === "Rejected" ? `rejects ${shown(badLine.reason)}` : `cannot take it: ${badLine.message}`)
  const results = [
    ...firstFew(outputs, prints),
    ...(isCut ? [dim("… and more that was not kept")] : []),
    ...(fault ? [fault] : [])
  ]
  const met = steps.flatMap((step) => [
    dim(`${callText(step)}${stageAndKey(step) && `  (${stageAndKey(step)})`}`),
    `${dim("met")} ${shown(step.state)}`
  ])
  return `  ${bold(side)}  ${[...(results.length > 0 ? results : ["prints nothing"]), ...met].join("\n       ")}\n`
}

const differenceText = (difference: Explain.Difference): string =>
  `${difference.kind === "header" ? bold("the output's header") : heading(difference)}\n${resultText("old", difference.old)}${resultText("new", difference.new)}\n`

const resultJson = ({ badLine, steps, ...rest }: Explain.Result): object => ({
  ...rest,
  badLine: badLine && JSON.parse(Diagnostic.toJson(withFlagsInHint(badLine))),
  steps: steps.map((step) => ({ ...callJson(step), state: bounded(step.state, STATE_VALUES) ?? null }))
})

const differenceJson = (difference: Explain.Difference): string =>
  jsonLine({
    ...difference,
    line: difference.line ?? null,
    old: resultJson(difference.old),
    new: resultJson(difference.new)
  })

type Counts = Record<Explain.Difference["kind"], number>

const summary = ({ final, header, line }: Counts, shownCount: number, badOnBoth: number): string => {
  const total = line + final + header
  const parts = [plural(line, "line"), plural(final, "final output"), ...(header > 0 ? ["the header"] : [])]
  const count = total === 0 ? "no differences" : `${plural(total, "difference")}: ${parts.join(", ")}`
  const hidden = shownCount < total ? `; --limit shows more than the first ${shownCount}` : ""
  return `${count}${hidden}${badOnBoth > 0 ? `\n${plural(badOnBoth, "line")} bad on both sides` : ""}\n`
}

export const diff = (
  old: Pipeline.Any,
  current: Pipeline.Any,
  paths: ReadonlyArray<string>,
  flags: ExplainFlags
): Task =>
  Effect.gen(function* () {
    const { errorFormat, json, limit = json ? Infinity : SHOWN, onError } = flags
    const counts: Counts = { line: 0, final: 0, header: 0 }
    let [total, badOnBoth, isRead] = [0, 0, true]
    const differences = Explain.diff(old, current, {
      ...(yield* inputOptions(yield* joined(old, current), paths, flags)),
      oldParams: yield* paramsOf("--old-param", flags.oldParam),
      newParams: yield* paramsOf("--new-param", flags.newParam),
      onError,
      onProgress: (progress) => (badOnBoth = progress.badOnBoth)
    })
    const text = (difference: Explain.Difference): string => {
      counts[difference.kind]++
      return total++ >= limit ? "" : json ? differenceJson(difference) : differenceText(difference)
    }
    const exit = yield* Effect.exit(
      runWhile(Stream.chunks(differences), (chunk) =>
        Effect.map(show(Chunk.toReadonlyArray(chunk).map(text).join("")), (goesOn) => (isRead = goesOn))
      )
    )
    if (isRead && (Exit.isSuccess(exit) || total > 0)) {
      const words = summary(counts, Math.min(total, limit), badOnBoth)
      yield* json
        ? tell(errorFormat === "json" ? jsonLine({ _tag: "Differences", ...counts, badOnBoth }) : words)
        : show(words)
    }
    yield* exit
    return total > 0 ? exitCodes.badLine : exitCodes.done
  })
