/** `linemill test`: each `<case>.in` must give `<case>.out`, and `<case>.err` if it stops at a bad line. */
import * as Path from "node:path"
import type { PlatformError } from "@effect/platform/Error"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Stream from "effect/Stream"
import { Diagnostic, Job, Pipeline, Source } from "../index.ts"
import { clip, escapeControls, plural } from "../internal/text/escape.ts"
import { ending, exitCodes } from "./exit.ts"
import { withFlagsInHint } from "./flagNames.ts"
import { show } from "./terminal.ts"

/** One at a time, since an array of them takes many times the room of the text. */
function* linesOf(text: string): Generator<string, undefined> {
  let at = 0
  for (let end; (end = text.indexOf("\n", at)) >= 0; at = end + 1)
    yield text.slice(at, text[end - 1] === "\r" ? end - 1 : end)
  if (at < text.length) yield text.slice(at)
}

/** Compares lines, since editors and git change line ends and the last newline. */
const firstDifference = (expected: string, actual: string): string | undefined => {
  const [wanted, got] = [linesOf(expected), linesOf(actual)]
  for (let line = 1; ; line++) {
    const [a, b] = [wanted.next().value, got.next().value]
    if (a !== b) return `${line}\n${contrast(a, b)}`
    if (a === undefined) return undefined
  }
}

const contrast = (expected: string | undefined, actual: string | undefined): string => {
  const [a = "", b = ""] = [expected, actual]
  let same = 0
  while (same < a.length && a[same] === b[same]) same++
  const from = Math.max(0, same - 60)
  const shown = (line: string | undefined): string =>
    line === undefined ? "(no more lines)" : `"${from > 0 ? "…" : ""}${escapeControls(clip(line.slice(from), 120))}"`
  return `    expected: ${shown(expected)}\n    actual:   ${shown(actual)}`
}

/** What is wrong with one case, if anything. */
const runCase = (
  pipeline: Pipeline.Any,
  folder: string,
  name: string,
  update: boolean
): Effect.Effect<Array<string>, PlatformError, FileSystem> =>
  Effect.gen(function* () {
    const fs = yield* FileSystem
    const chunks: Array<Uint8Array> = []
    // Reports name the file alone, so that they are the same from any folder.
    const exit = yield* Stream.succeed(yield* fs.readFile(Path.join(folder, `${name}.in`))).pipe(
      Source.named(`${name}.in`),
      Pipeline.render(pipeline),
      Stream.runForEach((bytes) => Effect.sync(() => chunks.push(bytes))),
      Effect.exit
    )
    const error = Exit.isFailure(exit) ? Cause.squash(exit.cause) : undefined
    if (error !== undefined && !Diagnostic.isDiagnostic(error)) return [ending(error, "human").text.trimEnd()]

    const results = {
      out: Buffer.concat(chunks).toString(),
      err: error ? Diagnostic.render(withFlagsInHint(error)) : ""
    }
    const faults: Array<string> = []
    for (const [extension, actual] of Object.entries(results)) {
      const file = `${name}.${extension}`
      const path = Path.join(folder, file)
      const exists = yield* fs.exists(path)
      if (update)
        yield* extension === "err" && !error ? fs.remove(path, { force: true }) : fs.writeFileString(path, actual)
      else if (!exists && extension === "out" && !error) faults.push(`${file} is missing; --update writes it`)
      else {
        const difference = firstDifference(exists ? yield* fs.readFileString(path) : "", actual)
        if (difference !== undefined) faults.push(`${escapeControls(file)}:${difference}`)
      }
    }
    return faults
  })

export const test = (
  pipeline: Pipeline.Any,
  folder: string,
  update: boolean
): Effect.Effect<number, PlatformError | Job.Refused, FileSystem> =>
  Effect.gen(function* () {
    const files = yield* (yield* FileSystem).readDirectory(folder)
    const names = files.flatMap((file) => (file.endsWith(".in") ? [file.slice(0, -3)] : [])).toSorted()
    if (names.length === 0)
      return yield* new Job.Refused({ message: `${folder} has no cases: each is a file ending in .in` })
    let failed = 0
    for (const name of names) {
      const faults = yield* runCase(pipeline, folder, name, update)
      if (faults.length > 0) failed++
      const verdict = faults.length > 0 ? "FAIL" : update ? "wrote" : "ok"
      yield* show(`${verdict.padEnd(5)} ${escapeControls(name)}\n${faults.map((fault) => `  ${fault}\n`).join("")}`)
    }
    const passed = names.length - failed
    yield* show(`\n${update ? `${plural(passed, "case")} written` : `${passed} passed`}, ${failed} failed\n`)
    return failed > 0 ? exitCodes.badLine : exitCodes.done
  })
