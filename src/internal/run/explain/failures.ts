/** How a sample fails, and when two failures are the same. */
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import type { Scope } from "effect/Scope"
import { isDiagnostic, PipelineThrew } from "../../diagnostic/errors.ts"
import type { Diagnostic } from "../../diagnostic/types.ts"
import { nameOf } from "../../execute/MemoryStore.ts"
import type { Observed, StepKind } from "../../execute/Observer.ts"
import type { AnyRunnable } from "../../execute/pipeline.ts"
import type { Job } from "../job.ts"
import { paramsFor } from "./diff.ts"
import type { Sample } from "./Sample.ts"
import { jobOver } from "./sources.ts"
import type { ShrinkOptions } from "./types.ts"
import { Watcher } from "./Watcher.ts"

export type Options = ShrinkOptions<AnyRunnable>

export interface Failure {
  readonly kind: "malformed" | "rejected" | "stopped" | "threw" | "differs"
  /** The id of its record. Undefined at the end of an input. */
  readonly at: number | undefined
  readonly message: string
  /** What is left of it without its numbers, which change as lines go. */
  readonly gist: string
  /** Those that its line reached. */
  readonly keys: ReadonlyArray<unknown>
}

/** A failure stays with its line, or else must be the same to the letter: any other might have another cause. */
export const isSame = (a: Failure, b: Failure): boolean =>
  a.kind === b.kind && a.gist === b.gist && (a.at === b.at || a.message === b.message)

const withoutNumbers = (text: string): string => text.replace(/-?\d+(\.\d+)?/g, "#")

const gistOf = (diagnostic: Diagnostic): string => {
  if (diagnostic._tag !== "Rejected") return `${diagnostic._tag} ${"field" in diagnostic ? diagnostic.field : ""}`
  const words = Object.values(diagnostic.reason).filter(
    (value) => typeof value === "string" || typeof value === "boolean"
  )
  return `${diagnostic.reason._tag} ${withoutNumbers(words.join(" "))}`
}

const ofThrow = ({ cause }: PipelineThrew): Pick<Failure, "gist" | "message"> => {
  const message = cause instanceof Error ? `${cause.name}: ${cause.message}` : String(cause)
  const frame = cause instanceof Error ? (/^ +at .*/m.exec(cause.stack ?? "")?.[0] ?? "") : ""
  return { message: `throws ${message}`, gist: withoutNumbers(message) + frame }
}

/** Notes the keys of the line in hand, and nothing else of any step. */
class Prober extends Watcher {
  private readonly latest = new Map<Observed, { key: unknown; line: number }>()
  private readonly onBadLine: (diagnostic: Diagnostic, keys: () => Array<unknown>) => boolean

  constructor(job: Job, onBadLine: Prober["onBadLine"]) {
    super(job)
    this.onBadLine = onBadLine
  }

  readonly keys = (): Array<unknown> =>
    [...this.latest.values()].flatMap(({ key, line }) => (line === this.source.line ? [key] : []))

  step(stage: Observed, _kind: StepKind, key: unknown): undefined {
    if (stage.leaf.key === undefined) return
    const own = this.latest.get(stage)
    if (own === undefined) return void this.latest.set(stage, { key, line: this.source.line })
    own.key = key
    own.line = this.source.line
  }

  override badLine(diagnostic: Diagnostic): void {
    this.full ||= !this.onBadLine(diagnostic, this.keys)
  }
}

const jobFor = (
  pipeline: AnyRunnable,
  sample: Sample,
  { against, encoding, maxLineBytes, params }: Options,
  each: (diagnostic: Diagnostic) => void
): Effect.Effect<Job, unknown, FileSystem | Scope> =>
  jobOver(pipeline, sample.sources, {
    encoding,
    maxLineBytes,
    params: against ? paramsFor(pipeline, against, params) : params,
    onBadLines: (found) => Effect.sync(() => found.forEach(each))
  })

/** Runs on past bad lines, and gives `each` every failure in turn until it answers false. */
export const eachFailure = (
  pipeline: AnyRunnable,
  sample: Sample,
  options: Options,
  each: (failure: Failure) => boolean
): Effect.Effect<void, unknown, FileSystem> =>
  Effect.gen(function* () {
    let goesOn = true
    let prober: Prober | undefined
    const tell = (diagnostic: Diagnostic, keys: () => Array<unknown>, kind?: "stopped"): boolean =>
      (goesOn &&= each({
        kind: kind ?? (diagnostic._tag === "Rejected" ? "rejected" : "malformed"),
        at: sample.idOf(diagnostic.source, diagnostic.line),
        message: diagnostic.message,
        gist: gistOf(diagnostic),
        keys: diagnostic._tag === "Rejected" ? keys() : []
      }))
    const exit = yield* jobFor(pipeline, sample, options, (inTable) => tell(inTable, () => [])).pipe(
      Effect.flatMap((job) =>
        (prober = new Prober(job, tell)).run(
          true,
          Effect.sync(() => goesOn)
        )
      ),
      Effect.scoped,
      Effect.exit
    )
    if (Exit.isSuccess(exit) || !goesOn) return
    const error = Cause.squash(exit.cause)
    if (isDiagnostic(error)) return void tell(error, () => [], "stopped")
    if (!(error instanceof PipelineThrew)) return yield* exit
    each({ kind: "threw", at: sample.idOf(error.source, error.line), ...ofThrow(error), keys: prober?.keys() ?? [] })
  })

class KeyFinder extends Watcher {
  readonly ids = new Set<number | undefined>()
  private readonly sample: Sample
  private readonly wanted: ReadonlySet<unknown>

  constructor(job: Job, sample: Sample, keys: ReadonlyArray<unknown>) {
    super(job)
    this.sample = sample
    this.wanted = new Set(keys.map(nameOf))
  }

  step(stage: Observed, _kind: StepKind, key: unknown): undefined {
    if (stage.leaf.key !== undefined && this.wanted.has(nameOf(key)))
      this.ids.add(this.sample.idOf(this.source.name, this.source.line))
  }
}

/** The records that reach some keys, or fire their deadlines. */
export const recordsOf = (
  pipeline: AnyRunnable,
  sample: Sample,
  options: Options,
  keys: ReadonlyArray<unknown>
): Effect.Effect<ReadonlySet<number | undefined>, unknown, FileSystem> =>
  Effect.gen(function* () {
    const finder = new KeyFinder(yield* jobFor(pipeline, sample, options, () => {}), sample, keys)
    yield* Effect.exit(finder.run(true, Effect.succeed(true)))
    return finder.ids
  }).pipe(Effect.scoped)
