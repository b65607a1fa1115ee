/**
 * Stands in for the executor of a keyed machine. This thread reads the source and sends each record to the partition
 * that has its key, steps a partition of its own, and merges what they all give.
 */
import { PipelineThrew, toError } from "../../diagnostic/errors.ts"
import type { Tagged } from "../../diagnostic/types.ts"
import { BATCH_BYTES } from "../../execute/collector.ts"
import type { Batches } from "../../execute/Executor.ts"
import { thrownAt } from "../../execute/heap.ts"
import { excerptOf } from "../../read/merge/Entry.ts"
import type { Accept, BadLine, RecordSource } from "../../read/RecordSource.ts"
import type { Setup } from "../engine.ts"
import type { Pump } from "../runner.ts"
import { add, type Counts, type Tally } from "../Tally.ts"
import { Arena } from "./Arena.ts"
import type { Partitioner } from "./keys.ts"
import { type Inflow, Merger } from "./Merger.ts"
import type { Peer, Pool } from "./pool.ts"
import { ordinalOf, type Records, RecordsWriter, textOf } from "./Records.ts"
import { BEFORE, FINAL, FIRING, isFiring, badLinesOnly, ordinalAt, positionOf, type Results } from "./Results.ts"
import { NOWHERE, type Router } from "./Router.ts"
import type { PartitionRequest } from "./serve.ts"

/** Enough to keep the others busy while one thread collects its garbage. */
const ROUNDS_AHEAD = 8
/** Rounds shrink where handlers are slow, so that a rest is never far off. */
const SLOW_ROUND_MS = 25
const MOST_RECORDS = 2048
/** The longest that the caller goes without a turn; and without a rest, at which it can save. */
const SLICE_MS = 40
const REST_MS = 250

/** Some records that have been sent out. */
interface Round {
  readonly arena: Arena
  readonly records: ReadonlyArray<Records>
  readonly malformed: Results
  /** Where actions are counted, since the reading may have passed the line that stops the run. */
  readonly log: ReadonlyArray<Counts & { readonly position: number; readonly tag: string }>
}

export class KeyedPump implements Pump {
  isAtRest = true
  counts: Counts | undefined = undefined
  private readonly pool: Pool
  /** The first is on this thread. */
  private readonly peers: ReadonlyArray<Peer<PartitionRequest, Results>>
  private readonly router: Router
  private readonly partitioner: Partitioner
  private readonly setup: Setup
  private readonly tally: Tally
  private readonly merger: Merger
  private readonly writers: ReadonlyArray<RecordsWriter>
  private readonly clocks = new Float64Array(MOST_RECORDS)
  /** How many keys each partition last said that it has. */
  private readonly sizes: Array<number> = []
  private source!: RecordSource
  private actions: Array<unknown> = []
  private log: Array<Round["log"][number]> = []
  private malformed: Array<{ position: number; badLine: BadLine }> = []
  private ordinal = 0
  /** How many more records the round takes, and how many the next will. */
  private room = 16
  private size = 16
  private sliceEnd = 0
  private readonly spare: Array<Arena> = []
  private hasWaited = false
  private restAt = 0
  private readonly rounds: Array<Round> = []
  /** Why the source cannot be read past the rounds that are out. */
  private end: { readonly error: Error; readonly canRest: boolean } | undefined = undefined

  constructor(
    pool: Pool,
    router: Router,
    partitioner: Partitioner,
    setup: Setup,
    tally: Tally,
    header: Uint8Array | undefined
  ) {
    this.pool = pool
    this.peers = pool.peers
    this.router = router
    this.partitioner = partitioner
    this.setup = setup
    this.tally = tally
    this.merger = new Merger(setup.skip, header)
    this.writers = pool.peers.map(() => new RecordsWriter(setup.keepRejects === true))
  }

  get keys(): number {
    return this.sizes.reduce((sum, size) => sum + size, 0)
  }

  get outputs(): number {
    return this.merger.outputs
  }

  set outputs(count: number) {
    this.merger.outputs = count
  }

  *run(source: RecordSource): Batches<Uint8Array> {
    this.source = source
    for (let isDry = false; !isDry;) {
      this.isAtRest = false
      isDry = this.fill(source)
      if (this.room <= 0) this.sendRound()
      if (this.rounds.length > ROUNDS_AHEAD) yield* this.mergeRound()
      // A pipe or a followed file may keep the caller waiting, and what has been read must not wait with it.
      const mayWait = isDry && this.tally.totalBytes === undefined
      if (this.end || mayWait || performance.now() > this.restAt) yield* this.rest()
    }
  }

  *rest(): Batches<Uint8Array> {
    if (this.ordinal > 0 || this.malformed.length > 0) this.sendRound()
    while (this.rounds.length > 0) yield* this.mergeRound()
    this.isAtRest = this.end?.canRest ?? true
    yield* this.pause()
    if (this.end) throw this.end.error
    this.restAt = performance.now() + REST_MS
  }

  *finish({ name }: RecordSource): Batches<Uint8Array> {
    this.isAtRest = false
    for (const peer of this.peers) peer.send({ _tag: "Finish", lastName: name })
    yield* this.merge([])
    yield this.merger.take()
    if (this.merger.stop) throw this.merger.stop.error
  }

  /** The hot path. */
  private readonly accept: Accept = (action) => {
    const { ordinal, router, source } = this
    if (this.setup.countActions) this.count(action)
    const partition = router.route(action)
    if (partition !== NOWHERE) {
      const writer = this.writers[partition]!
      writer.add(ordinal, source.input ?? 0, source.text!)
      if (partition === 0) this.actions.push(action)
      if (writer.bytes.length >= BATCH_BYTES) this.room = 0
    }
    this.clocks[ordinal] = router.tick
    this.ordinal++
    return --this.room > 0
  }

  private count({ _tag: tag }: Tagged): void {
    const { ignored, lines, linesByInput } = this.source
    const position = positionOf(this.ordinal, FIRING)
    this.log.push({ position, tag, ignored, lines, ...(linesByInput && { linesByInput: [...linesByInput] }) })
  }

  /** Reads until the round is full, and says whether the source is dry. */
  private fill(source: RecordSource): boolean {
    try {
      while (this.room > 0) {
        const pause = source.read(this.accept)
        if (pause === "dry") return true
        if (pause === "malformed") {
          const badLine = source.badLine()
          if (badLine.diagnostic && (badLine.isFatal || !this.setup.skip)) {
            this.end = { error: toError(badLine.diagnostic), canRest: true }
            break
          }
          this.malformed.push({ position: positionOf(this.ordinal, BEFORE), badLine })
          this.room -= 1 + (badLine.bytes.length >> 7)
        }
        source.advance()
      }
    } catch (error) {
      this.end = { error: thrownAt(error, source.name, source.line, source.excerpt()), canRest: false }
    }
    return false
  }

  private sendRound(): void {
    const { actions, log, malformed } = this
    const arena = this.spare.pop() ?? new Arena()
    const clocks = this.router.isTimed ? arena.copy(this.clocks.subarray(0, this.ordinal)) : undefined
    const records = this.writers.map((writer) => writer.take(clocks, arena.copy))
    this.peers.forEach((peer, at) => peer.send({ _tag: "Step", records: records[at]!, ...(at === 0 && { actions }) }))
    this.rounds.push({ arena, records, malformed: badLinesOnly(malformed), log })
    this.actions = []
    this.log = []
    this.malformed = []
    this.ordinal = 0
    this.room = this.size
  }

  private *mergeRound(): Batches<Uint8Array> {
    const { arena, log, malformed, records } = this.rounds.shift()!
    const started = performance.now()
    this.hasWaited = false
    yield* this.merge([() => malformed])
    if (this.rounds.length === ROUNDS_AHEAD) this.partitioner.rebalance(this.hasWaited)
    const isSlow = performance.now() - started > SLOW_ROUND_MS
    this.size = isSlow ? (this.size >> 1) + 1 : Math.min(this.size + (this.size >> 2) + 1, MOST_RECORDS)
    const { stop } = this.merger
    for (const own of log) {
      if (own.position > (stop?.position ?? FINAL)) break
      add(this.tally.actions, own.tag)
      if (stop) this.counts = own
    }
    if (stop === undefined) return void (arena.clear(), this.spare.push(arena))
    yield this.merger.take()
    throw isFiring(stop.position) ? atRecord(stop.error, records, ordinalAt(stop.position)) : stop.error
  }

  private *merge(others: ReadonlyArray<Inflow>): Batches<Uint8Array> {
    const inflows = this.peers.map((peer, at) => () => {
      const results = peer.receive()
      if (results?.size !== undefined) this.sizes[at] = results.size
      return results
    })
    for (const pause of this.merger.merge([...inflows, ...others])) {
      if (pause === "waiting") {
        this.hasWaited = true
        this.pool.wait()
      }
      if (pause === "full" || performance.now() > this.sliceEnd) yield* this.pause()
    }
    if (performance.now() > this.sliceEnd && !this.merger.stop) yield* this.pause()
  }

  private *pause(): Batches<Uint8Array> {
    yield this.merger.take()
    this.sliceEnd = performance.now() + SLICE_MS
  }
}

/** A firing that throws is reported at the record that moved the clock, which may be another partition's. */
const atRecord = (error: Error, all: ReadonlyArray<Records>, ordinal: number): Error => {
  for (const records of error instanceof PipelineThrew ? all : []) {
    for (let row = 0; row < records.count; row++) {
      if (ordinalOf(records, row) !== ordinal) continue
      const text = textOf(records, row)
      return new PipelineThrew(error.cause, text.copy.name, text.line, excerptOf(text))
    }
  }
  return error
}
