/** `linemill new --from`. All guessing is in this folder: what it writes says everything, and a run guesses nothing. */
import * as fs from "node:fs"
import * as Path from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import { Diagnostic } from "../../index.ts"
import { inputsOf } from "../../internal/execute/plan.ts"
import { escapeControls, plural } from "../../internal/text/escape.ts"
import { exitCodes } from "../exit.ts"
import { withFlagsInHint } from "../flagNames.ts"
import type { Host } from "../host.ts"
import { load } from "../load.ts"
import { checkName, checkUnused } from "../scaffold.ts"
import type { Task } from "../exit.ts"
import { show, tell, usesColor } from "../terminal.ts"
import { describe } from "./describe.ts"
import { openSample, type Reading, tallyFile } from "./input.ts"
import { render } from "./render.ts"

/** Up to this size, a second reading is quick, and words each bad line as a run will. */
const [MOST_BYTES, MOST_RECORDS] = [16 << 20, 200_000]

const forShell = (path: string): string => {
  const own = path.startsWith("-") ? `./${path}` : path
  return escapeControls(/^[\p{L}\p{N}_./@%+,:=-]+$/u.test(own) ? own : `'${own.replaceAll("'", "'\\''")}'`)
}

export const newFrom = (given: string, path: string, reading: Reading, host: Host): Task =>
  Effect.gen(function* () {
    const name = yield* checkName(given)
    const file = `${name}.ts`
    yield* checkUnused(file)
    const description = yield* describe(yield* openSample(path, reading))
    const encoding = reading.encoding === "utf-8" ? undefined : reading.encoding
    const files = yield* FileSystem
    yield* files.writeFileString(file, render(name, Path.basename(path), encoding, description), { flag: "wx" })

    const check = Effect.flatMap(load(`./${file}`, host), ({ pipeline }) =>
      tallyFile(path, reading, inputsOf(pipeline)[0]!.document)
    )
    const { tally } = description
    const known = tally && (tally.records > MOST_RECORDS || fs.statSync(path).size > MOST_BYTES) ? tally : undefined
    const { bad, faults, records } = known ?? (yield* Effect.onError(check, () => Effect.ignore(files.remove(file))))
    const operands = `./${file} ${forShell(path)}${reading.compression ? ` --compression ${reading.compression}` : ""}`
    yield* show(
      `Wrote ${file}, which reads ${plural(records, "record")} as ${description.summary}.\n${description.notes.map((note) => `${note}\n`).join("")}Try:\n  linemill run ${operands}${bad > 0 ? " --on-error skip" : ""}\n`
    )
    if (bad === 0) return exitCodes.done
    for (const fault of faults) yield* tell(`\n${Diagnostic.render(withFlagsInHint(fault), { color: usesColor() })}`)
    yield* tell(
      `\n${plural(bad, "line")} ${bad === 1 ? "does" : "do"} not fit. To list them: linemill check ${operands}\n`
    )
    return exitCodes.skipped
  })
