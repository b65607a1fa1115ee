/**
 * Runs the one real executor, while other threads fold byte ranges further on. On reaching a range it checks that this
 * was read from the right place, combines its states, and skips it. Any range that cannot be used, it reads itself.
 */
import type { Batches, Executor } from "../../execute/Executor.ts"
import { thrownAt } from "../../execute/heap.ts"
import type { Stage } from "../../execute/Stage.ts"
import type { RecordSource } from "../../read/RecordSource.ts"
import type { TextSource } from "../../read/TextSource.ts"
import { NO_BYTES } from "../../text/bytes.ts"
import type { Pump } from "../runner.ts"
import { add, type Tally } from "../Tally.ts"
import { combining, constantsIn, keysIn } from "./combining.ts"
import { counter, type Peer, type Pool } from "./pool.ts"
import {
  type Folded,
  GLANCE_BYTES,
  type Outcome,
  type Range,
  RECALLED,
  renumbered,
  RUNNING,
  startsAt
} from "./RangeFolder.ts"
import { decode } from "./transfer.ts"

/** Handing over a key, or a value of a state, takes about as long as folding this many bytes. */
const BYTES_PER_KEY = 500
const BYTES_PER_VALUE = 50

export interface Sizes {
  readonly least: number
  readonly most: number
}

export const SIZES: Sizes = { least: 512 << 10, most: 64 << 20 }

export interface PlainFile {
  readonly path: string
  readonly id: string
  readonly size: number
}

interface Task extends Range {
  readonly file: number
  readonly status: Int32Array
  outcome: Outcome | undefined
}

export class RangePump implements Pump {
  private readonly executor: Executor<Uint8Array>
  private readonly front: ReadonlyArray<Stage>
  private readonly pool: Pool
  private readonly files: ReadonlyArray<PlainFile>
  private readonly sizes: Sizes
  private readonly tally: Tally
  /** Of each file, counted over them all; and then of the end. */
  private readonly offsets = [0]
  /** In the order of the input; and for each thread, those that it has not answered. */
  private tasks: Array<Task> = []
  private readonly unanswered: ReadonlyArray<Array<Task>>
  /** The offset, over all files, up to which the input has been shared out; and how many shares that made. */
  private shared = 0
  private shares = 0
  private least: number
  private source!: TextSource
  private file = 0
  private seenFile = -1
  private isAtTask = false

  constructor(parts: {
    executor: Executor<Uint8Array>
    front: ReadonlyArray<Stage>
    pool: Pool
    files: ReadonlyArray<PlainFile>
    sizes: Sizes
    tally: Tally
  }) {
    this.executor = parts.executor
    this.front = parts.front
    this.pool = parts.pool
    this.files = parts.files
    this.sizes = parts.sizes
    this.tally = parts.tally
    this.least = parts.sizes.least
    for (const { size } of this.files) this.offsets.push(this.offsets.at(-1)! + size)
    this.unanswered = this.pool.peers.map(() => [])
  }

  get isAtRest(): boolean {
    return this.executor.isAtRest && !this.source?.isSkipping
  }

  get keys(): number | undefined {
    return this.executor.keys
  }

  get outputs(): number {
    return this.executor.outputs
  }

  set outputs(count: number) {
    this.executor.outputs = count
  }

  *run(source: RecordSource): Batches<Uint8Array> {
    this.source = source as TextSource
    this.source.gate = this.gate
    for (;;) {
      this.isAtTask = false
      yield* this.executor.run(source)
      if (!this.isAtTask) return
      yield* this.takeTask(this.tasks[0]!)
    }
  }

  finish(source: RecordSource): Batches<Uint8Array> {
    return this.executor.finish(source)
  }

  /** Asked before each block: how many bytes may be taken from `offset` on. */
  private readonly gate = (offset: number): number => {
    const { files, source } = this
    if (source.file !== this.seenFile) {
      const earliest = this.seenFile < 0 ? 0 : this.file + 1
      this.file = files.findIndex(({ path }, index) => index >= earliest && path === source.name)
      this.seenFile = source.file
      if (this.file < 0) this.giveUp()
    }
    while (this.tasks.length > 0 && this.tasks[0]!.file < this.file) this.tasks.shift()!.status[0] = RECALLED
    this.shareOut(offset)
    const task = this.tasks[0]
    if (task?.file !== this.file) return Infinity
    const room = Math.max(0, (task.outcome?._tag === "Folded" ? task.outcome.from.frame.offset : task.start) - offset)
    this.isAtTask = room === 0
    return room
  }

  private listen(): void {
    this.pool.peers.forEach((peer: Peer<Range, Outcome>, at) => {
      const own = this.unanswered[at]!
      for (let outcome; own.length > 0 && (outcome = peer.receive());) own.shift()!.outcome = outcome
    })
  }

  /** Gives each idle thread a share of what is left. Before every round of shares, one is left for this thread. */
  private shareOut(offset: number): void {
    const { offsets, pool, source, tasks } = this
    const { length: threads } = pool.peers
    this.listen()
    if (this.least > this.sizes.most) return
    const [here, total] = [offsets[this.file]! + offset, offsets.at(-1)!]
    if (here >= this.shared) [this.shared, this.shares] = [here, 0]
    for (const [at, own] of this.unanswered.entries()) {
      if (own.length > 0 || this.shared - here > this.sizes.most * (threads + 1)) continue
      const place = this.shares % threads
      const size = Math.min(
        Math.ceil((total - this.shared) / (place === 0 ? threads + 1 : threads - place)),
        this.sizes.most
      )
      const least = Math.max(this.least, (keysIn(this.front) * BYTES_PER_KEY * this.sizes.least) / SIZES.least)
      if (size < least) return
      const start = this.shared + (place === 0 ? size : 0)
      this.shared = Math.min(start + size, total)
      this.shares++
      for (let file = this.file; file < this.files.length && offsets[file]! < this.shared; file++) {
        const { id, path } = this.files[file]!
        const top = offsets[file]!
        const range = {
          path,
          id,
          start: Math.max(start - top, 0),
          end: Math.min(this.shared, offsets[file + 1]!) - top
        }
        if (range.end - range.start < least / 8) continue
        const like = file === this.file && offset >= GLANCE_BYTES ? source.position : undefined
        const task = {
          ...range,
          file,
          like,
          status: counter(),
          outcome: undefined
        }
        pool.peers[at]!.send(task)
        own.push(task)
        tasks.push(task)
      }
    }
  }

  private *takeTask(task: Task): Batches<Uint8Array> {
    const { source } = this
    if (task.outcome === undefined && Atomics.exchange(task.status, 0, RECALLED) === RUNNING) {
      for (this.listen(); task.outcome === undefined; this.listen()) {
        this.pool.wait()
        yield { output: NO_BYTES, badLines: [] }
      }
      // Its first line break is a little further on.
      return
    }
    const { outcome } = this.tasks.shift()!
    if (outcome?._tag === "Hopeless") return this.giveUp()
    const { position } = source
    if (outcome?._tag !== "Folded" || source.framer.taken !== position.frame.offset) return
    if (!startsAt(outcome, position, source.reader.document) || !this.combine(outcome)) return
    const { actions, badLines, ignored, to } = renumbered(outcome, position.place.line)
    for (const [tag, { count }] of actions) add(this.tally.actions, tag, count)
    source.ignored += ignored
    source.skipTo(to)
    if (badLines.length > 0) yield { output: NO_BYTES, badLines: [...badLines] }
  }

  private combine({ states }: Folded): boolean {
    const values = states.reduce((sum, frame) => sum + frame.length, 0)
    this.least = Math.max(1, (values * BYTES_PER_VALUE) / SIZES.least) * this.sizes.least
    let change
    try {
      change = combining(this.front, decode(states, constantsIn(this.front)))
    } catch {
      // One job would not have called `combine`.
      return (this.giveUp(), false)
    }
    try {
      change()
    } catch (error) {
      throw thrownAt(error, this.source.name, this.source.line)
    }
    return true
  }

  private giveUp(): void {
    for (const { status } of this.tasks) status[0] = RECALLED
    this.tasks = []
    this.least = Infinity
  }
}
