/** One file of a merge. It parses a few records at a time, and sorts them as far as its lateness calls for. */
import { createHash } from "node:crypto"
import { NO_BYTES } from "../../text/bytes.ts"
import type { CheckedBlock } from "../Framer.ts"
import type { Accept, Extra, RecordSource } from "../RecordSource.ts"
import type { TextSource } from "../TextSource.ts"
import type { Copy, Entry, Fault, Restart } from "./Entry.ts"
import { Queue } from "./Queue.ts"

export interface Ordering {
  readonly timeOf: (action: unknown) => unknown
  readonly lateness: number
}

export interface FileParts {
  /** Its input's place among the inputs. */
  readonly input: number
  /** What gives the records, and the text that it takes them from. They may be the same. */
  readonly source: RecordSource
  readonly text: TextSource
  /** For a run that saves: where its feed stands. */
  readonly cursor?: (() => unknown) | undefined
  readonly restart?: Omit<Restart, "cursor"> | undefined
}

export interface Policy extends Ordering {
  readonly skip: boolean
  readonly keepRejects?: boolean | undefined
  /** How many records to parse at a time. */
  readonly stride: number
}

/** Which records after a restart have had their turn. Plain data. */
export interface Progress extends Restart {
  readonly released: number
  readonly sha256: string
}

type Blank = { -readonly [K in keyof Entry]: Entry[K] | undefined }

const NO_EXTRA: Extra = { place: "", preamble: undefined, bytes: NO_BYTES, item: undefined }
const NOTHING = Buffer.alloc(0)
/** Smaller copies come from Node's pool. */
const OWN_BUFFER = 4096

const notATime = (value: unknown): never => {
  const found = typeof value === "number" ? value : typeof value
  throw new TypeError(`order.by must give a finite number, and gives ${found}`)
}

export class OrderedFile {
  readonly input: number
  readonly source: RecordSource
  readonly queue = new Queue<Entry>()
  /** The first entry, if nothing that is still to be read can precede it. */
  next: Entry | undefined = undefined
  /** The time of that entry, or else the earliest that the next one can have. */
  key = -Infinity
  /** The latest time so far. */
  mark: number
  lines: number
  ignored: number
  /** How many entries it has made. */
  count = 0
  /** Nothing more will be read; and, for now, nothing more is waited for. */
  isOver = false
  isIdle = false
  /** While it is set, records that have had their turn stay on hand, to be compared with a checkpoint's. */
  isReplaying = false
  private readonly text: TextSource
  private readonly policy: Policy
  private readonly cursor: (() => unknown) | undefined
  private readonly before: { readonly lines: number; readonly ignored: number }
  private readonly copies: Array<Copy> = []
  private readonly unused: Array<Blank> = []
  private latest: Blank | undefined = undefined
  private copy!: Copy
  private block: CheckedBlock | undefined = undefined
  private spare: ArrayBufferLike | undefined = undefined
  private lastMalformed: Entry | undefined = undefined
  private hasStop = false
  private left = 0
  private held: unknown = undefined

  constructor({ cursor, input, restart, source, text }: FileParts, policy: Policy) {
    this.input = input
    this.source = source
    this.text = text
    this.cursor = cursor
    this.policy = policy
    this.mark = restart?.mark ?? -Infinity
    this.lines = restart?.lines ?? 0
    this.ignored = restart?.ignored ?? 0
    this.before = { lines: this.lines - source.lines, ignored: this.ignored - source.ignored }
    this.startCopy(undefined)
    this.review()
  }

  /** Parses some more. False if its source was dry. */
  fill(): boolean {
    const { count, source, text } = this
    if (this.isOver) return false
    let hasPaused = false
    this.left = this.policy.stride
    try {
      while (this.left > 0 && !this.isOver) {
        const pause = source.read(this.accept)
        if (pause === "dry") break
        hasPaused = true
        if (text.block !== this.block && text.isAtRecord) this.startCopy(text.block)
        if (pause === "malformed") this.addMalformed()
        else this.add(this.held)
        if (!this.isOver) source.advance()
      }
    } catch (error) {
      if (text.block !== this.block) this.startCopy(text.block)
      this.addFault({ kind: "threw", error }, true)
    }
    this.lines = this.before.lines + source.lines
    this.ignored = this.before.ignored + source.ignored
    const hasRead = hasPaused || this.isOver || this.count > count
    if (hasRead) this.isIdle = false
    this.review()
    return hasRead
  }

  /** Puts back entries that were removed before their turn. A barrier lasts only as long as its bad line. */
  restore(entries: ReadonlyArray<Entry>): void {
    const ordinals = new Set([...entries, ...this.queue.items].map(({ ordinal }) => ordinal))
    for (const entry of entries.filter(({ ordinal }) => ordinals.has(Math.ceil(ordinal)))) {
      this.queue.add(entry)
      entry.copy.waiting++
    }
  }

  removeFirst(): void {
    this.queue.first!.copy.waiting--
    this.queue.removeFirst()
    this.review()
  }

  /** Entries are used again, since they wait long enough to keep the collector busy. The latest may still be read. */
  recycle(entry: Entry): void {
    const { latest, unused } = this
    this.latest = entry.fault === undefined ? entry : undefined
    if (latest === undefined || unused.length > 2 * this.policy.stride) return
    latest.action = latest.copy = undefined
    unused.push(latest)
  }

  /** Brings `next` and `key` up to date. */
  review(): void {
    const { first } = this.queue
    const watermark = this.isOver || this.isIdle ? Infinity : this.mark - this.policy.lateness
    const isDue = first !== undefined && first.time <= watermark && (first.fault === undefined || this.isWhole(first))
    this.next = isDue ? first : undefined
    this.key = isDue ? first.time : first !== undefined && first.time < watermark ? first.time : watermark
  }

  /** The restart is before the first record that waits, so that no checkpoint stands in the way of mending that. */
  get progress(): Progress {
    if (!this.isReplaying && !this.isOver && this.queue.first === undefined) this.startCopy(undefined)
    this.dropCopies()
    const waiting = new Set(this.queue.items.map(({ ordinal }) => ordinal))
    const hash = createHash("sha256")
    let released = 0
    for (const { bytes, extents, first } of this.copies) {
      for (let at = 0; at < extents.length; at += 2) {
        if (waiting.has(first + at / 2)) continue
        hash.update(bytes.subarray(extents[at], extents[at + 1])).update("\n")
        released++
      }
    }
    return { ...this.copies[0]!.restart!, released, sha256: hash.digest("hex") }
  }

  /** The ordinal of the first entry after the restart. */
  get firstOrdinal(): number {
    return this.copies[0]!.first
  }

  /** The hot path. A record that starts a block or ends a stride is left to `fill`. */
  private readonly accept: Accept = (action) => {
    if (this.text.block !== this.block || this.left === 1) return ((this.held = action), false)
    this.add(action)
    return true
  }

  private add(action: unknown): void {
    const time = this.policy.timeOf(action)
    if (typeof time !== "number" || time - time !== 0) return notATime(time)
    if (time > this.mark) this.mark = time
    else if (time < this.mark - this.policy.lateness) return this.addFault({ kind: "late", time }, false)
    this.queue.add(this.entry(time, action, undefined, true))
  }

  private addMalformed(): void {
    const badLine = this.source.badLine()
    const last = this.lastMalformed?.fault
    if (badLine.diagnostic !== undefined) this.addFault({ kind: "malformed", badLine, more: [] }, badLine.isFatal)
    else if (last?.kind === "malformed") last.more.push(badLine)
  }

  private addFault(fault: Fault, isFatal: boolean): void {
    this.isOver ||= isFatal
    // Whatever else is wrong with the file would sort after the stop.
    if (this.hasStop) return
    const entry = this.entry(this.mark, undefined, fault, this.text.isAtRecord)
    this.queue.add(entry)
    if (fault.kind === "malformed") this.lastMalformed = entry
    // The rest of an over-long line comes in pieces, and no stride may end among them.
    if (!this.text.isAtRecord) this.left++
    const stops = isFatal || !this.policy.skip
    // A line that is replayed may have been skipped by an earlier run.
    this.hasStop = stops && !this.isReplaying
    if (!stops || this.cursor === undefined) return
    const [time, ordinal] = [this.mark - this.policy.lateness, entry.ordinal - 0.5]
    this.queue.add({ ...entry, time, ordinal, fault: { kind: "barrier" } })
    entry.copy.waiting++
  }

  private entry(time: number, action: unknown, fault: Fault | undefined, hasText: boolean): Entry {
    const { copy } = this
    const { cells, place, position } = this.text.reader
    const start = hasText ? position : 0
    const end = hasText ? cells.end : 0
    const extra = hasText ? this.text.extra : NO_EXTRA
    if (this.cursor !== undefined) copy.extents.push(start, end)
    copy.waiting++
    this.left--
    const ordinal = this.count++
    const { line } = place
    const entry = this.unused.pop()
    if (entry === undefined) return { time, ordinal, action, fault, copy, start, end, line, extra }
    entry.time = time
    entry.ordinal = ordinal
    entry.action = action
    entry.fault = fault
    entry.copy = copy
    entry.start = start
    entry.end = end
    entry.line = line
    entry.extra = extra
    return entry as Entry
  }

  /** An over-long line goes to the rejects in one piece, or another file's could land inside it. */
  private isWhole(entry: Entry): boolean {
    const isOpen = entry === this.lastMalformed && entry.ordinal === this.count - 1 && this.policy.keepRejects
    return !isOpen || this.isOver || !this.text.framer.frame.discarding
  }

  private startCopy(block: CheckedBlock | undefined): void {
    const { before, cursor, mark, source } = this
    const restart = cursor && {
      cursor: cursor(),
      mark: mark === -Infinity ? null : mark,
      lines: before.lines + source.lines,
      ignored: before.ignored + source.ignored
    }
    // Lines that made no entry, as those after a stop, need not be kept.
    if (this.copies.length > 1 && this.copy.first === this.count) this.copies.pop()
    this.dropCopies(0)
    const bytes = block === undefined ? NOTHING : this.space(block.end)
    block?.text.bytes.copy(bytes)
    this.block = block
    this.copies.push((this.copy = { name: source.name, bytes, first: this.count, waiting: 0, restart, extents: [] }))
  }

  private dropCopies(leaving = 1): void {
    const { copies } = this
    if (this.isReplaying) return
    while (copies.length > leaving && copies[0]!.waiting === 0) {
      const { bytes } = copies.shift()!
      if (bytes.length >= OWN_BUFFER) this.spare = bytes.buffer
    }
  }

  /** Buffers are used again, since one that lives to be old is freed only by a full collection. */
  private space(length: number): Buffer {
    if (length < OWN_BUFFER) return Buffer.allocUnsafe(length)
    const { spare } = this
    this.spare = undefined
    return Buffer.from(spare && spare.byteLength >= length ? spare : new ArrayBuffer(length + (length >> 3)), 0, length)
  }
}
