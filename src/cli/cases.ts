/** `linemill test`. */
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import { Job, type Pipeline } from "../index.ts"
import { ioError } from "../internal/io/errors.ts"
import { caseNames, faultsOf } from "../internal/run/cases.ts"
import { escapeControls, plural } from "../internal/text/escape.ts"
import { ending, exitCodes, type Task } from "./exit.ts"
import { show } from "./terminal.ts"

export const test = (pipeline: Pipeline.Any, folder: string, update: boolean): Task =>
  Effect.gen(function* () {
    const names = yield* Effect.try({
      try: () => caseNames(folder),
      catch: (error) => (error instanceof Job.Refused ? error : ioError("read", folder, error))
    })
    let failed = 0
    for (const name of names) {
      const faults = yield* Effect.catchAllCause(faultsOf(pipeline, folder, name, update), (cause) =>
        Effect.succeed([ending(Cause.squash(cause), "human").text.trimEnd()])
      )
      if (faults.length > 0) failed++
      const verdict = faults.length > 0 ? "FAIL" : update ? "wrote" : "ok"
      yield* show(
        `${verdict.padEnd(5)} ${escapeControls(name)}\n${faults.map((fault) => `  ${fault.replace(/`update`(?= writes it$)/, "--update")}\n`).join("")}`
      )
    }
    const passed = names.length - failed
    yield* show(`\n${update ? `${plural(passed, "case")} written` : `${passed} passed`}, ${failed} failed\n`)
    return failed > 0 ? exitCodes.badLine : exitCodes.done
  })
