/** `linemill trace`. */
import * as Chunk from "effect/Chunk"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { Explain, type Pipeline } from "../../index.ts"
import { runWhile } from "../../internal/io/runWhile.ts"
import { escapeControls } from "../../internal/text/escape.ts"
import { conclude, reporter } from "../badLines.ts"
import type { Task } from "../exit.ts"
import { inputOptions } from "../inputOptions.ts"
import { jsonLine, show, tell } from "../terminal.ts"
import type { ExplainFlags } from "./flags.ts"
import { bold, callJson, callText, dim, firstFew, heading, prints, red, stageAndKey } from "./text.ts"
import { bounded, shown } from "./values.ts"

const pathOf = (path: ReadonlyArray<unknown>): string =>
  `state${path.map((part) => (typeof part === "string" && /^[a-z_$][\w$]*$/i.test(part) ? `.${part}` : `[${shown(part)}]`)).join("")}`

const changeText = (change: Explain.Change): string => {
  const path = pathOf(change.path)
  if (!("before" in change)) return `${path}: added ${shown(change.after)}`
  return "after" in change
    ? `${path}: ${shown(change.before)} → ${shown(change.after)}`
    : `${path}: removed ${shown(change.before)}`
}

const stepText = (step: Explain.Step): string => {
  const marks = [stageAndKey(step), ...(step.isNewKey ? ["new"] : []), ...(step.isDropped ? ["dropped"] : [])].filter(
    (mark) => mark !== ""
  )
  const details = [
    ...firstFew(step.changes, changeText),
    ...firstFew(step.passed ?? [], (value) => `passes ${shown(value)}`),
    ...firstFew(step.outputs, prints),
    ...(step.isCut ? [dim("… and more that were not kept")] : []),
    ...(step.rejection ? [red(`rejects ${shown(step.rejection)}`)] : []),
    ...(step.undoneBy ? [red(`undone, as the line is rejected: ${escapeControls(step.undoneBy._tag)}`)] : []),
    ...(step.threw ? [red("throws")] : [])
  ]
  const title = `${step.isMatch ? bold("*") : " "} ${callText(step)}${marks.length > 0 ? `  ${dim(`(${marks.join(", ")})`)}` : ""}`
  return `${title}\n${details.map((line) => `    ${line}\n`).join("")}`
}

const stepJson = (step: Explain.Step): string =>
  jsonLine({
    ...callJson(step),
    line: step.line ?? null,
    changes: step.changes.map((change) => ({
      path: change.path,
      ...("before" in change && { before: bounded(change.before) ?? null }),
      ...("after" in change && { after: bounded(change.after) ?? null })
    })),
    passed: step.passed?.map((value) => bounded(value)),
    rejection: bounded(step.rejection),
    undoneBy: bounded(step.undoneBy)
  })

export const trace = (pipeline: Pipeline.Any, paths: ReadonlyArray<string>, flags: ExplainFlags): Task =>
  Effect.gen(function* () {
    const { errorFormat, json, key, lines, outputMatches } = flags
    const report = reporter(errorFormat, true)
    const badLines: Record<string, number> = {}
    const onBadLines: Explain.TraceOptions["onBadLines"] = (found) => {
      for (const { _tag } of found) badLines[_tag] = (badLines[_tag] ?? 0) + 1
      return report(found)
    }
    const steps = Explain.trace(pipeline, {
      ...(yield* inputOptions(pipeline, paths, flags)),
      key,
      lines,
      outputMatches,
      onBadLines: flags.onError === "skip" ? onBadLines : undefined
    })

    let last: string | undefined
    let cutShort = false
    const text = (step: Explain.Step): string => {
      const [before, title] = [last, (last = heading(step))]
      return json ? stepJson(step) : `${title === before ? "" : `${title}\n`}${stepText(step)}`
    }
    yield* runWhile(Stream.chunks(steps), (chunk) =>
      Effect.map(show(Chunk.toReadonlyArray(chunk).map(text).join("")), (isRead) => !(cutShort = !isRead))
    )
    if (last === undefined && errorFormat === "human") yield* tell("there are no such steps\n")
    return yield* conclude("skipped", { badLines, cutShort }, errorFormat)
  })
