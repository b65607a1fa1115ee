/** `linemill run` and `linemill check`. */
import * as fs from "node:fs"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import { Diagnostic, type Job } from "../index.ts"
import { isGlob } from "../internal/io/expand.ts"
import { isTerminal } from "../internal/io/standard.ts"
import type { Engine } from "../internal/run/engine.ts"
import { followedOf } from "../internal/run/job.ts"
import { run as runJob } from "../internal/run/run.ts"
import { escapeControls } from "../internal/text/escape.ts"
import { conclude, reporter, tellFormulas } from "./badLines.ts"
import { ending } from "./exit.ts"
import type { Loaded } from "./load.ts"
import { named } from "./named.ts"
import type { Flags } from "./options.ts"
import { ProgressBar } from "./progress.ts"
import { smallHeap } from "./smallHeap.ts"
import { stats } from "./stats.ts"
import { isInteractive, tell } from "./terminal.ts"

export const run = (
  mode: "run" | "check",
  { compiled, pipeline }: Loaded,
  paths: ReadonlyArray<string>,
  flags: Flags,
  engine?: Engine
): Effect.Effect<number, Job.Refused, FileSystem> =>
  Effect.gen(function* () {
    const { errorFormat } = flags
    const skips = mode === "check" || flags.onError === "skip"
    const given = yield* named(pipeline, paths, flags)
    const input = Object.values(given.input).flat()
    const isTyped = input.includes("-") && isTerminal(0)
    const bar = flags.progress && errorFormat === "human" && isInteractive() && !isTyped ? new ProgressBar() : undefined
    const sharesTerminal = mode === "run" && flags.output === undefined && isTerminal(1)
    const report = reporter(errorFormat, mode === "run")
    // Worker threads would share the settings.
    const heap = engine ? undefined : smallHeap()
    let latest: Job.Summary | undefined
    // Otherwise a mistyped name would look like a quiet file.
    const followed = errorFormat === "human" ? followedOf(pipeline.order !== undefined, input, flags) : []
    for (const path of followed.filter((own) => own !== "-" && !fs.existsSync(own))) {
      const name = escapeControls(path)
      if (!isGlob(path)) yield* tell(`${name} does not exist yet\n`)
      else if (pipeline.order) yield* tell(`following the files that match ${name} now, and none that appear later\n`)
    }

    const options: Job.Options = {
      ...given,
      output: mode === "run" ? (flags.output ?? "-") : undefined,
      sources: compiled?.files,
      checkpoint: flags.checkpoint,
      checkpointEvery: flags.checkpointEvery,
      follow: flags.follow,
      acceptGap: flags.acceptGap,
      idle: flags.idle,
      encoding: flags.encoding,
      compression: flags.compression,
      outputCompression: flags.outputCompression,
      maxLineBytes: flags.maxLineBytes,
      memory: flags.memory,
      stateDir: flags.stateDir,
      countActions: flags.stats,
      onBadLines: skips ? (diagnostics) => (bar?.clear(), report(diagnostics)) : undefined,
      onProgress: (summary) => {
        bar?.update(summary)
        heap?.keep(summary.bytes)
        latest = summary
        if (sharesTerminal) bar?.clear()
      }
    }
    const exit = yield* runJob(pipeline, options, engine).pipe(
      Effect.ensuring(Effect.sync(() => (bar?.stop(), heap?.release()))),
      Effect.exit
    )

    let code: number
    if (Exit.isFailure(exit)) {
      const error = Cause.squash(exit.cause)
      const end = ending(error, errorFormat)
      yield* tell(end.text)
      code = end.code
      if (latest && Diagnostic.isDiagnostic(error)) {
        latest = { ...latest, badLines: { ...latest.badLines, [error._tag]: (latest.badLines[error._tag] ?? 0) + 1 } }
      }
    } else {
      latest = exit.value
      code = yield* conclude(mode === "run" ? "skipped" : "found", latest, errorFormat)
    }
    if (latest) yield* tellFormulas(latest, errorFormat)
    if (flags.stats && latest) yield* tell(stats(latest, errorFormat))
    return code
  })
