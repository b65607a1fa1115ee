/**
 * Folds a byte range of a file into partial states. It guesses that a record starts after the range's first line break,
 * under the header that the file starts with. Whoever has read all that comes before it checks the guess.
 */
import * as fs from "node:fs"
import { isDeepStrictEqual } from "node:util"
import { isDiagnostic } from "../../diagnostic/errors.ts"
import type { Tagged } from "../../diagnostic/types.ts"
import { nothing } from "../../execute/collector.ts"
import { Executor } from "../../execute/Executor.ts"
import type { Plan } from "../../execute/plan.ts"
import type { Document } from "../../format/document.ts"
import { fileId } from "../../io/paths.ts"
import { fromNode, nodeOf } from "../../machine/tree.ts"
import type { BadLine } from "../../read/RecordSource.ts"
import { type Position, startPosition, TextSource } from "../../read/TextSource.ts"
import { CR, LF } from "../../text/bytes.ts"
import type { Setup } from "../engine.ts"
import { add, type Tally } from "../Tally.ts"
import { constantsIn, frontOf, keysIn, partialOf } from "./combining.ts"
import { FAR_DOWN } from "./Records.ts"
import { encode, type Frames } from "./transfer.ts"

const CHUNK_BYTES = 256 << 10
/** How much is read to find a line break, and to learn what a file's first rows settle. */
export const GLANCE_BYTES = 32 << 10
/** A range ends early once it holds this much. */
const MOST_KEYS = 1 << 17
const MOST_BAD_LINES = 1 << 13
const MOST_REJECT_BYTES = 4 << 20

/** The values of a range's `status`. */
export const [WAITING, RUNNING, RECALLED] = [0, 1, 2]

export interface Range {
  readonly path: string
  /** As `fileId` gives it. */
  readonly id: string
  /** It starts after the first line break from `start` on, or at 0; and ends after the first from `end` on. */
  readonly start: number
  readonly end: number
  /** Where reading has stood earlier in the same file, if that is known. */
  readonly like?: Position | undefined
  /** Shared memory. A range that is recalled ends where it has got to. */
  readonly status?: Int32Array | undefined
}

export interface Folded {
  readonly _tag: "Folded"
  readonly from: Position
  /** Lines here and in `badLines` count on from the line of `from`, which is not the true one. */
  readonly to: Position
  readonly ignored: number
  readonly actions: Tally["actions"]
  readonly badLines: ReadonlyArray<BadLine>
  readonly states: Frames
}

/** The range must be read in its turn. If it is `Hopeless`, so must every other. */
export type Outcome = Folded | { readonly _tag: "Declined" | "Hopeless" }

const DECLINED = { _tag: "Declined" } as const
const HOPELESS = { _tag: "Hopeless" } as const

/** Whether a range was folded from where a reader of all that comes before it stands. */
export const startsAt = ({ from }: Folded, { frame, place }: Position, [section]: Document): boolean => {
  // These lines are read by their numbers: those to skip, the header, and the first row.
  const top = Math.max(place.header?.line ?? 0, section!.syntax.header?.row.split("\n").length ?? 0) + 1
  const plain = (own: Position): unknown =>
    JSON.parse(JSON.stringify({ ...own.place, line: 0, ...own.frame, afterCR: false }))
  return (frame.offset === 0 || place.line > top) && isDeepStrictEqual(plain(from), plain({ frame, place }))
}

/** The same with true line numbers, given that of its first line. */
export const renumbered = (folded: Folded, line: number): Folded => {
  const shift = line - folded.from.place.line
  const { frame, place } = folded.to
  return {
    ...folded,
    to: { frame, place: { ...place, line: place.line + shift, footer: place.footer && place.footer + shift } },
    badLines: folded.badLines.map(({ diagnostic, ...rest }) => ({
      ...rest,
      diagnostic: diagnostic && { ...diagnostic, line: diagnostic.line + shift }
    }))
  }
}

export class RangeFolder {
  private readonly source: TextSource
  private readonly executor: Executor<unknown>
  private readonly initial: unknown
  private readonly buffer = Buffer.allocUnsafeSlow(CHUNK_BYTES)
  private readonly chunkBytes: number
  private actions: Tally["actions"] = new Map()

  constructor({ inputs, machine }: Plan, setup: Setup, chunkBytes = CHUNK_BYTES) {
    const onAction = setup.countActions ? ({ _tag }: Tagged) => add(this.actions, _tag) : undefined
    this.source = new TextSource(inputs[0]!.document, setup)
    this.executor = new Executor(fromNode(frontOf(nodeOf(machine))), nothing, { onAction, skip: setup.skip })
    this.initial = this.executor.state
    this.chunkBytes = chunkBytes
  }

  /** Whatever goes wrong here is for the reader of the whole file to meet and report. */
  fold(range: Range): Outcome {
    if (range.status && Atomics.compareExchange(range.status, 0, WAITING, RUNNING) !== WAITING) return DECLINED
    let fd: number | undefined
    try {
      fd = fs.openSync(range.path, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK)
      const from = fileId(fs.fstatSync(fd, { bigint: true })) === range.id ? this.guess(fd, range) : undefined
      return from ? this.foldFrom(fd, range, from) : DECLINED
    } catch (error) {
      return isDiagnostic(error) && error._tag !== "Rejected" ? DECLINED : HOPELESS
    } finally {
      this.executor.state = this.initial
      if (fd !== undefined) fs.closeSync(fd)
    }
  }

  private read(fd: number, at: number, count: number): Buffer {
    return this.buffer.subarray(0, fs.readSync(fd, this.buffer, 0, count, at))
  }

  private guess(fd: number, { like, path, start }: Range): Position | undefined {
    const { executor, source } = this
    if (start === 0) return startPosition()
    source.open(path, like)
    if (like === undefined) {
      source.feed(this.read(fd, 0, Math.min(start, GLANCE_BYTES)))
      for (const _ of executor.run(source));
      executor.state = this.initial
    }
    const { frame, place } = source.position
    const offset = this.cut(fd, start)
    if (offset === undefined || (source.reader.document[0]!.syntax.csv && !place.header)) return undefined
    return {
      place: { ...place, line: FAR_DOWN, footer: undefined },
      frame: { ...frame, offset, afterCR: false, discarding: false }
    }
  }

  /** The offset after the first line break from `near` on, if there is one close by. */
  private cut(fd: number, near: number): number | undefined {
    const { encoding } = this.source.framer
    const { unit } = encoding
    const from = near + (near % unit)
    const bytes = this.read(fd, from, GLANCE_BYTES)
    const at = encoding.nextBreak(bytes, 0, bytes.length)
    if (at + 2 * unit > bytes.length) return undefined
    return from + at + (encoding.unitAt(bytes, at) === CR && encoding.unitAt(bytes, at + unit) === LF ? 2 : 1) * unit
  }

  private foldFrom(fd: number, { end, path, status }: Range, from: Position): Outcome {
    const { executor, source } = this
    const badLines: Array<BadLine> = []
    let rejectBytes = 0
    source.open(path, from)
    source.ignored = 0
    this.actions = new Map()
    const isOver = (): boolean =>
      status?.[0] === RECALLED ||
      badLines.length > MOST_BAD_LINES ||
      rejectBytes > MOST_REJECT_BYTES ||
      keysIn(executor.stages) > MOST_KEYS
    try {
      // The first chunk may have a byte-order mark, which says what a line break is.
      for (let at = from.frame.offset, last = end, isCut = false; !isOver();) {
        if (at >= last && !isCut) [last, isCut] = [this.cut(fd, end) ?? end, true]
        const chunk = this.read(fd, at, Math.max(0, Math.min(this.chunkBytes, last - at)))
        if (chunk.length === 0) break
        at += chunk.length
        source.feed(chunk)
        for (const batch of executor.run(source)) {
          for (const own of batch.badLines) rejectBytes += (badLines.push(own), own.bytes.length)
          if (executor.isAtRest && isOver()) break
        }
      }
    } catch (error) {
      // The range ends just before a malformed line that stops the run.
      if (!isDiagnostic(error) || error._tag === "Rejected" || !executor.isAtRest) throw error
    }
    if (executor.outputs > 0 || badLines.some(({ diagnostic }) => diagnostic?._tag === "Rejected")) return HOPELESS
    // A line number inside a message cannot be put right.
    if (badLines.some(({ diagnostic }) => diagnostic && /\bon line \d/.test(diagnostic.message))) return DECLINED
    const { ignored, position: to } = source
    return {
      _tag: "Folded",
      from,
      to,
      ignored,
      actions: this.actions,
      badLines,
      states: encode(partialOf(executor.stages), constantsIn(executor.stages))
    }
  }
}
