/** The records of several files, by time, then by their file's place, and then by their line. */
import type { Detail, Excerpt } from "../../diagnostic/types.ts"
import type { Accept, BadLine, Pause, RecordSource } from "../RecordSource.ts"
import { badLineOf, type Entry, excerptOf, lastLineOf } from "./Entry.ts"
import { behindMark, behindMerge } from "./late.ts"
import type { OrderedFile } from "./OrderedFile.ts"
import { Tournament } from "./Tournament.ts"

export class Merge implements RecordSource {
  readonly files: ReadonlyArray<OrderedFile>
  /** The frontier: the time and the file of the last record that has had its turn. */
  time = -Infinity
  rank = 0
  /** It has reached a place that mending a bad line could change, and stays dry until this is unset. */
  isAtBarrier = false
  /** Its owner may be able to refill a file without leaving the loop. */
  refillAtOnce = (_rank: number): boolean => false
  file = 0
  lines = 0
  ignored = 0
  readonly linesByInput: Array<number>
  private readonly lateness: number
  private readonly tournament: Tournament
  private entry: Entry | undefined = undefined

  /** `files` are in the order of their inputs. */
  constructor(files: ReadonlyArray<OrderedFile>, lateness: number) {
    this.files = files
    this.lateness = lateness
    this.tournament = new Tournament(files.length)
    this.linesByInput = Array.from({ length: files.at(-1)!.input + 1 }, () => 0)
    files.forEach((file, rank) => (this.count(file, 1), this.review(rank)))
  }

  /** The file that a dry merge waits for. None, if all are over or idle. */
  get awaited(): number | undefined {
    const rank = this.tournament.winner
    return this.files[rank]!.key === Infinity ? undefined : rank
  }

  read(accept: Accept): Pause {
    const { files, tournament } = this
    while (!this.isAtBarrier) {
      const rank = tournament.winner
      const entry = files[rank]!.next
      if (entry === undefined) {
        if (this.fill(rank) || this.refillAtOnce(rank)) continue
        break
      }
      this.entry = entry
      this.file = rank
      const { fault } = entry
      if (fault === undefined) {
        if (this.hasPassed(entry, rank)) return "malformed"
        if (!accept(entry.action)) return "held"
        this.advance()
      } else if (fault.kind === "threw") throw fault.error
      else if (fault.kind !== "barrier") return "malformed"
      else {
        this.isAtBarrier = true
        this.removeFirst(rank)
      }
    }
    return "dry"
  }

  advance(): void {
    const { file } = this
    const entry = this.entry!
    if (!this.hasPassed(entry, file)) {
      this.time = entry.time
      this.rank = file
    }
    this.removeFirst(file)
    this.files[file]!.recycle(entry)
  }

  /** Whether an entry sorts before the frontier, as only one of a file that was not waited for can. */
  hasPassed({ time }: Pick<Entry, "time">, rank: number): boolean {
    return time <= this.time && (time < this.time || rank < this.rank)
  }

  /** Parses some more of a file, and gives false if its source was dry. */
  fill(rank: number): boolean {
    const file = this.files[rank]!
    this.count(file, -1)
    const hasMore = file.fill()
    this.count(file, 1)
    this.tournament.set(rank, file.key)
    return hasMore
  }

  /** Takes note of a change to a file. */
  review(rank: number): void {
    const file = this.files[rank]!
    file.review()
    this.tournament.set(rank, file.key)
  }

  removeFirst(rank: number): void {
    const file = this.files[rank]!
    file.removeFirst()
    this.tournament.set(rank, file.key)
  }

  /** Leaves it standing at the end of the last file. */
  end(): void {
    this.entry = undefined
    this.file = this.files.length - 1
  }

  get linesByFile(): NonNullable<RecordSource["linesByFile"]> {
    return this.files.flatMap(({ source }) => source.linesByFile ?? [])
  }

  get name(): string {
    return this.entry?.copy.name ?? this.files[this.file]!.source.name
  }

  get line(): number {
    return this.entry?.line ?? (this.awaited === undefined ? this.files[this.file]!.source.line : 0)
  }

  get lastLine(): number {
    return this.entry ? lastLineOf(this.entry) : this.line
  }

  get input(): number {
    return this.files[this.file]!.input
  }

  get text(): Entry | undefined {
    return this.entry
  }

  excerpt(): Excerpt | undefined {
    return this.entry && excerptOf(this.entry)
  }

  badLine(detail?: Detail): BadLine {
    return {
      ...(detail ? badLineOf(this.entry!, detail) : this.faultOf(this.entry!)),
      input: this.files[this.file]!.input
    }
  }

  private faultOf(entry: Entry): BadLine {
    const { fault } = entry
    if (fault?.kind === "late") return behindMark(entry, fault.time, this.lateness)
    if (fault?.kind !== "malformed") return behindMerge(entry, this.time)
    const { badLine, more } = fault
    if (more.length === 0) return badLine
    return { ...badLine, bytes: Buffer.concat(more.map(({ bytes }) => bytes)), preamble: more[0]!.preamble }
  }

  private count({ ignored, input, lines }: OrderedFile, sign: 1 | -1): void {
    this.lines += sign * lines
    this.linesByInput[input]! += sign * lines
    this.ignored += sign * ignored
  }
}
