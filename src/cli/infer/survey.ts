/** Reads a file, or its start, with the reader that a run uses, and counts what it finds. */
import type { PlatformError } from "@effect/platform/Error"
import * as Effect from "effect/Effect"
import type { Diagnostic } from "../../internal/diagnostic/types.ts"
import type { Document } from "../../internal/format/document.ts"
import type { Syntax } from "../../internal/format/syntax/Syntax.ts"
import { TextSource } from "../../internal/read/TextSource.ts"
import type { Job } from "../../index.ts"

export type Surveying<A> = Effect.Effect<A, PlatformError | Job.Refused>

const MOST_SHOWN = 3

export class Tally {
  records = 0
  bad = 0
  bytes = 0
  /** The first few bad lines. */
  readonly faults: Array<Diagnostic> = []
  /** The first line that is not valid in the encoding. */
  invalid: Diagnostic | undefined
  /** Nothing after the last fault can be read. */
  isStopped = false
  private readonly source: TextSource

  constructor(document: Document, name: string, encoding?: string) {
    this.source = new TextSource(document, { encoding })
    this.source.open(name)
  }

  /** Takes the next chunk, or the end. */
  take(chunk: Uint8Array | undefined): void {
    const { source } = this
    if (this.isStopped) return
    if (chunk === undefined) source.close()
    else source.feed(chunk)
    this.bytes += chunk?.length ?? 0
    while (!this.isStopped && source.read(() => ++this.records > 0) !== "dry") {
      const isInvalid = this.invalid === undefined && source.reader.cells.problem?.detail._tag === "InvalidText"
      this.isStopped = source.reader.atVitalLine
      if (++this.bad <= MOST_SHOWN || isInvalid) {
        const { diagnostic, isFatal } = source.badLine()
        if (isInvalid) this.invalid = diagnostic
        if (diagnostic !== undefined && this.bad <= MOST_SHOWN) this.faults.push(diagnostic)
        this.isStopped = isFatal
      }
      source.advance()
    }
  }
}

export const documentOf = (syntax: Syntax): Document => [{ syntax, repeat: "any", silent: false }]

export type Scan = (syntax: Syntax) => Surveying<Tally>

export interface Input {
  /** The first lines, as text. */
  readonly sample: string
  /** The sample is all there is. */
  readonly isWhole: boolean
  readonly name: string
  /** When the file was last written. */
  readonly saved: number
  readonly scanSample: Scan
  readonly scanFile: Scan
}

export const tallyOf = (document: Document, text: string): Tally => {
  const tally = new Tally(document, "sample", "utf-8")
  tally.take(Buffer.from(text))
  tally.take(undefined)
  return tally
}

export const scanning =
  (text: string): Scan =>
  (syntax) =>
    Effect.sync(() => tallyOf(documentOf(syntax), text))

/** What a survey's reader gives for a record. */
export const SEEN = { _tag: "Seen" }

export const linesOf = (sample: string, most: number): Array<string> =>
  sample
    .split(/\r\n?|\n/)
    .filter((line) => line.trim() !== "")
    .slice(0, most)

export const share = <A>(items: ReadonlyArray<A>, test: (item: A) => boolean): number =>
  items.filter(test).length / Math.max(1, items.length)

/** The most frequent; of equals, the one that got there last. */
export const commonest = <A>(items: Iterable<A>, keyOf: (item: A) => unknown = (item) => item): A | undefined => {
  const counts = new Map<unknown, number>()
  let [best, most]: [A | undefined, number] = [undefined, 0]
  for (const item of items) {
    const count = (counts.get(keyOf(item)) ?? 0) + 1
    counts.set(keyOf(item), count)
    if (count >= most) [best, most] = [item, count]
  }
  return best
}
