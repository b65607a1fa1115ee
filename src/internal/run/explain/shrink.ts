/**
 * Delta debugging over records. A trial runs on past other bad lines and then leaves them out, since a record that has
 * lost the one it depends on would otherwise hide the failure, and the two could only go together.
 */
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { isDiagnostic, PipelineThrew } from "../../diagnostic/errors.ts"
import { Refused } from "../../diagnostic/Refused.ts"
import type { Diagnostic } from "../../diagnostic/types.ts"
import type { AnyRunnable } from "../../execute/pipeline.ts"
import { inputsOf } from "../../execute/plan.ts"
import { Start } from "../../read/Start.ts"
import { anyDifference, firstDifference } from "./against.ts"
import { joined } from "./diff.ts"
import { eachFailure, type Failure, isSame, type Options, recordsOf } from "./failures.ts"
import { CONTINUED, FileLines, HEADING, LOOSE, RECORD } from "./FileLines.ts"
import { type HeldFile, Sample } from "./Sample.ts"
import { findSources } from "./sources.ts"
import type { Shrunk, ShrunkFile } from "./types.ts"

type Work<A = void> = Effect.Effect<A, unknown, FileSystem>

const MOST_BYTES = 2 ** 31 - 1

const hold = (pipeline: AnyRunnable, options: Options): Work<Sample> =>
  Effect.gen(function* () {
    const { compression, input } = options
    const files: Array<HeldFile> = []
    let [base, size] = [0, 0]
    for (const { of, text } of yield* findSources(pipeline, { compression, input })) {
      const parts: Array<{ name: string; chunks: Array<Uint8Array> }> = []
      yield* Stream.runForEach(text, (chunk) => {
        if ((size += chunk.length) > MOST_BYTES)
          return new Refused({ message: "the input is held in memory to be shrunk, and so can be no more than 2 GiB" })
        if (chunk instanceof Start) parts.push({ name: chunk.source, chunks: [] })
        else parts.at(-1)!.chunks.push(Buffer.from(chunk))
        return Effect.void
      })
      const { document } = typeof of === "number" ? inputsOf(pipeline)[of]! : pipeline.tables![of]!.format
      for (const { chunks, name } of parts) {
        const lines = new FileLines(Buffer.concat(chunks.splice(0)), document, options)
        files.push({ of, name, lines, base })
        base += lines.length
      }
    }
    return new Sample(files)
  })

const stopsRun = (error: unknown): error is Diagnostic | PipelineThrew =>
  isDiagnostic(error) || error instanceof PipelineThrew

const SEVERITY = { malformed: 0, rejected: 1, stopped: 2, threw: 2, differs: 2 }

/** The first; but where bad lines are skipped, the most severe. */
const targetOf = (pipeline: AnyRunnable, sample: Sample, options: Options): Work<Failure | undefined> => {
  if (options.against) return firstDifference(pipeline, sample, options)
  let target: Failure | undefined
  const choose = (failure: Failure): boolean => {
    if (target === undefined || SEVERITY[failure.kind] > SEVERITY[target.kind]) target = failure
    return options.onError === "skip"
  }
  return Effect.map(eachFailure(pipeline, sample, options, choose), () => target)
}

class Shrinker {
  sample: Sample
  trials = 1
  /** The record at which the sample fails. */
  at: number | undefined
  private readonly pipeline: AnyRunnable
  private readonly options: Options
  private readonly target: Failure

  constructor(pipeline: AnyRunnable, options: Options, sample: Sample, target: Failure) {
    this.pipeline = pipeline
    this.options = options
    this.sample = sample
    this.target = target
    this.at = target.at
  }

  readonly run: Work = Effect.gen(this, function* () {
    const { at, keys } = this.target
    yield* this.attempt(this.upTo(this.sample, at))
    if (keys.length > 0) {
      const own = yield* recordsOf(this.pipeline, this.sample, this.options, keys)
      const isOfInput = (id: number): boolean => typeof this.fileOf(id).of === "number"
      yield* this.attempt(this.sample.without((id) => id !== this.at && !own.has(id) && isOfInput(id)))
    }
    for (let width = Infinity, parts = 2; width > 1;) {
      const { size } = this.sample
      width = yield* this.sweep(width / parts)
      // Where no run could go, the needed records are many, and runs half as long would mostly be needed too.
      parts = this.sample.size < size ? 2 : 8
    }
    for (let size = Infinity; this.sample.size < size;) {
      size = this.sample.size
      for (const file of this.sample.files.keys())
        if (this.canLose(file)) yield* this.attempt(this.sample.withoutFile(file))
      yield* this.sweep(1)
      // A long record may lose any line but its first, without which the others would pass for another record.
      for (const id of this.sample.ids((role) => role === HEADING || role === CONTINUED).reverse())
        yield* this.attempt(this.sample.withoutLine(id))
    }
  })

  /** Tries the sample without each run of at most so many records, from the last, on which the fewest others depend. */
  sweep(most: number): Work<number> {
    return Effect.gen(this, function* () {
      const ids = this.sample.ids((role) => role === RECORD || role === LOOSE)
      const width = Math.ceil(Math.min(most, ids.length / 2))
      for (let end = ids.length; end > 0; end -= width) {
        const [first, last] = [ids[Math.max(0, end - width)]!, ids[end - 1]!]
        yield* this.attempt(this.sample.without((id) => id >= first && id <= last && (id !== this.at || width === 1)))
      }
      return width
    })
  }

  /** Takes the candidate, or a still smaller one, if it fails in the same way. */
  attempt(candidate: Sample): Work<boolean> {
    return Effect.gen(this, function* () {
      if (
        candidate.size >= this.sample.size &&
        candidate.kept.filter(Boolean).length === this.sample.kept.filter(Boolean).length
      )
        return false
      const { found, others } = yield* this.trial(candidate)
      const isFit = found !== undefined && (others.size === 0 || this.options.onError === "skip")
      if (isFit) [this.sample, this.at] = [candidate, found.at]
      this.options.onProgress?.({ lines: this.sample.size, trials: ++this.trials })
      if (found === undefined) return false
      const tidied = this.upTo(others.size > 0 ? candidate.without((id) => others.has(id)) : candidate, found.at)
      return (tidied.size < candidate.size && (yield* this.attempt(tidied))) || isFit
    })
  }

  /** The failure, if the candidate has it, and the records of the bad lines before that. */
  trial(candidate: Sample): Work<{ found: Failure | undefined; others: ReadonlySet<number | undefined> }> {
    const others = new Set<number | undefined>()
    let found: Failure | undefined
    const each = (failure: Failure): boolean => {
      if (isSame(failure, this.target)) found = failure
      else others.add(failure.at)
      return found === undefined
    }
    const work = this.options.against
      ? Effect.map(anyDifference(this.pipeline, candidate, this.options), (own) => void (found = own))
      : eachFailure(this.pipeline, candidate, this.options, each)
    return Effect.catchAllCause(work, (cause) =>
      stopsRun(Cause.squash(cause)) ? Effect.void : Effect.failCause(cause)
    ).pipe(Effect.map(() => ({ found, others })))
  }

  /** Without what is read after a record: the rest of its file, and unless files are merged, the later ones. */
  upTo(sample: Sample, at: number | undefined): Sample {
    if (at === undefined) return sample
    const { base, lines } = this.fileOf(at)
    const tables = sample.files.find(({ of }) => typeof of === "string")?.base ?? Infinity
    const end = this.pipeline.order || at >= tables ? base + lines.length : tables
    return sample.without((id) => id > at && id < end)
  }

  private fileOf(id: number): HeldFile {
    return this.sample.files.findLast(({ base }) => base <= id)!
  }

  canLose(file: number): boolean {
    const { files, kept } = this.sample
    return (
      kept[file] !== undefined && files.some(({ of }, other) => other !== file && of === files[file]!.of && kept[other])
    )
  }
}

const describe = ({ files }: Sample, { at, message }: Pick<Failure, "at" | "message">): string => {
  const file = files.findLast(({ base }) => at !== undefined && base <= at)
  return `${file ? `${file.name}:${file.lines.numberOf(at! - file.base)}` : "the end of the input"}: ${message}`
}

const filesOf = (pipeline: AnyRunnable, { files, kept }: Sample): Array<ShrunkFile> =>
  files.flatMap(({ lines, name, of }, file) => {
    const own = kept[file]
    const input = typeof of === "number" ? inputsOf(pipeline)[of]!.name : of
    return own
      ? [{ input, source: name, bytes: lines.render(own), lines: Array.from(own, (line) => lines.numberOf(line)) }]
      : []
  })

export const shrink = (pipeline: AnyRunnable, options: Options): Effect.Effect<Shrunk, any, FileSystem> =>
  Effect.gen(function* () {
    const { against } = options
    const both = against ? yield* joined(pipeline, against) : pipeline
    const whole = yield* hold(both, options)
    const target = yield* Effect.catchAllCause(targetOf(pipeline, whole, options), (cause) => {
      const error = Cause.squash(cause)
      if (!stopsRun(error)) return Effect.failCause(cause)
      const stop = describe(whole, {
        at: whole.idOf(error.source, error.line),
        message: error.message.replace(/ on \d+:\d+/, "")
      })
      return new Refused({ message: `a run stops before there is any difference, at ${stop}` })
    })
    if (target === undefined) {
      const message = against
        ? "both pipelines give the same results"
        : `${pipeline.name} takes every line of this input`
      return yield* new Refused({ message: `there is nothing to shrink: ${message}` })
    }
    options.onProgress?.({ lines: whole.size, trials: 1 })
    const shrinker = new Shrinker(pipeline, options, whole, target)
    yield* shrinker.run
    return { files: filesOf(both, shrinker.sample), failure: describe(whole, target), trials: shrinker.trials }
  })
