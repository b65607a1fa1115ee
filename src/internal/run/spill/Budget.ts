/**
 * Holds the keyed states of one executor to a number of bytes. How large a state is, only the heap can say, so this
 * watches what the heap has gained, collects it when that passes the budget, and learns from what is left how many
 * keys fit.
 */
import { StateTooLarge } from "../../diagnostic/errors.ts"
import { collectGarbage, heapRoom, isHeapSuspect, makingRoom } from "../../execute/heap.ts"
import { MemoryStore } from "../../execute/MemoryStore.ts"
import type { Stage } from "../../execute/Stage.ts"
import type { StateBudget } from "../../execute/StateStore.ts"
import type { Node } from "../../machine/tree.ts"
import { Disk, loadEngine } from "./Disk.ts"
import { DiskStore, type Host } from "./DiskStore.ts"
import { defaultPlace, sweep } from "./folder.ts"
import { Growth } from "./Growth.ts"
import { Kept } from "./Kept.ts"
import { Rows } from "./Rows.ts"
import { type Size, SIZE_WANTED, toBytes } from "./size.ts"
import { type Conversion, StateCodec } from "./StateCodec.ts"

export interface MemoryOptions {
  /** What the states of keyed machines may take before the cold ones move to disk. By default, most of the heap. */
  readonly memory?: Size | undefined
  /** The folder that they move to. By default, the system's for temporary files. */
  readonly stateDir?: string | undefined
}

type Converter = (node: Node, stages: ReadonlyArray<Stage>, index: number) => Conversion

const MIB = 1 << 20
/** Less than this is lost in the heap's own noise, so a smaller budget is kept by counting keys. */
const LEAST_MEASURED = 8 * MIB
/** No key takes much less. */
const KEY_BYTES = 64
/** What a table takes for each key at the moment when it doubles. */
const DOUBLING_BYTES = 56
const MOST_IN_A_CACHE = 1 << 26
/** The share of the budget that V8's figures may reach. They leave out free space in its pages, and LMDB's memory. */
const VISIBLE = 0.85
/** The shares of that which states should take, and may take. The rest is for garbage. */
const [USUAL, HIGH] = [0.7, 0.85]
/** The shares for rows that wait to be written, and for the filters that spare new keys a look at the disk. */
const [BATCH, FILTER] = [1 / 8, 1 / 16]
const MOST_FOR_EITHER = 128 * MIB
/** The share of the keys in memory that an eviction leaves at most. */
const KEPT = 0.8

const clamp = (value: number, least: number, most: number): number => Math.floor(Math.min(Math.max(value, least), most))

export class Budget implements StateBudget<Stage> {
  obstacle: string | undefined = undefined
  private readonly options: MemoryOptions
  private readonly converter: Converter | undefined
  /** Infinity, unless the user has set it. */
  private readonly bytes: number
  private readonly mostKeys: number
  /** How many keys may be in memory. */
  private capacity: number
  private node: Node | undefined = undefined
  private stages: ReadonlyArray<Stage> = []
  private keyed: ReadonlyArray<Stage> = []
  private readonly growth = new Growth()
  private disk: Disk | undefined = undefined

  /** Each of several threads has one of `shares`. */
  constructor(options: MemoryOptions, shares = 1, converter?: Converter) {
    const bytes = options.memory === undefined ? Infinity : toBytes(options.memory)
    if (bytes === undefined) throw new RangeError(`\`memory\` must be ${SIZE_WANTED}`)
    this.options = options
    this.converter = converter
    this.bytes = bytes / shares
    this.capacity = this.mostKeys = Math.min(this.bytes / KEY_BYTES, MOST_IN_A_CACHE)
    if (options.stateDir !== undefined) sweep(options.stateDir)
  }

  get hasSpilled(): boolean {
    return this.disk !== undefined
  }

  watch(node: Node, stages: ReadonlyArray<Stage>): void {
    this.node = node
    this.stages = stages
    this.keyed = stages.filter((stage) => stage.store !== undefined)
  }

  /** Gives up the files. The states cannot be used after this. */
  release(): void {
    this.disk?.close()
    this.disk = undefined
  }

  count(): void {
    if (sum(this.keyed, inMemory) > this.capacity) makingRoom(() => this.shrink(this.capacity * KEPT))
  }

  measure(): void {
    if (this.keyed.length > 0 && this.isOver()) makingRoom(() => this.relieve())
  }

  private relieve(): void {
    const { room } = this
    const live = this.live()
    if (!this.hasSpilled && live < HIGH * room) return
    // With few keys in memory most of what is live is fixed, so that the estimate is too low to go by.
    this.capacity = clamp(this.fitting(live), live < USUAL * room ? this.capacity : 1024, this.mostKeys)
    if (live < HIGH * room) return
    this.shrink(this.fitting(live) * KEPT)
    if (this.live() < HIGH * room) return
    this.shrink(0)
    if (this.live() < HIGH * room) return
    // What is left cannot be moved: states that are too large, or what is no keyed state at all.
    for (const { store } of this.keyed) if (store instanceof DiskStore && store.tooLarge) this.obstruct(store.tooLarge)
    this.growth.restart()
    this.capacity = this.mostKeys
  }

  /** Garbage included. It goes from the cheapest test to the dearest, as a run asks a thousand times a second. */
  private isOver(): boolean {
    const { growth } = this
    const atMost = growth.atMost + this.reserve
    if (atMost >= LEAST_MEASURED && atMost >= this.room && growth.old + this.reserve >= this.room) return true
    return this.obstacle === undefined && isHeapSuspect()
  }

  /** What may be needed all at once: to double the tables of keys while they still grow, or to start on the disk. */
  private get reserve(): number {
    if (this.hasSpilled || this.obstacle !== undefined) return 0
    const forDisk = this.bytes === Infinity ? 0 : (BATCH + FILTER) * this.room
    return Math.max(DOUBLING_BYTES * sum(this.keyed, inMemory), forDisk)
  }

  private get room(): number {
    const inHeap = Math.max(heapRoom() - this.growth.heap, heapRoom() / 16)
    return Math.max(Math.min(this.bytes * VISIBLE, inHeap), LEAST_MEASURED)
  }

  private live(): number {
    collectGarbage()
    return Math.max(this.growth.old + this.reserve, 1)
  }

  private fitting(live: number): number {
    return (sum(this.keyed, inMemory) * USUAL * this.room) / live
  }

  /** Each stage gives up the same share of its keys. */
  private shrink(count: number): void {
    const share = count / (sum(this.keyed, inMemory) || 1)
    for (const stage of this.keyed) {
      this.convert(stage)
      const { isListing, store } = stage
      if (store instanceof DiskStore && !isListing) store.evict(Math.floor(store.cached * share))
    }
    if (this.obstacle !== undefined) this.capacity = this.mostKeys
  }

  /** Gives a stage the store that can evict. It needs no disk until it does. */
  private convert(stage: Stage): void {
    if (!isInMap(stage)) return
    const store = new DiskStore(this.hostOf(stage), stage.leaf.timing?.deadline !== undefined)
    ;(stage.store as MemoryStore).copyTo(store)
    stage.store = store
    // Otherwise the old store and the buffers for the disk would be in memory together.
    if (store.size * KEY_BYTES > LEAST_MEASURED) collectGarbage()
  }

  private openDisk(): Disk {
    // Neither its code nor the large buffer that it sets aside, and hardly touches, is state.
    const engine = this.growth.without(loadEngine)
    return new Disk(
      engine,
      this.options.stateDir ?? defaultPlace(),
      Math.floor(Math.min(this.room * BATCH, MOST_FOR_EITHER))
    )
  }

  private hostOf(stage: Stage): Host {
    const { room } = this
    const { initial, inPlace, timing } = stage.leaf
    const index = this.stages.indexOf(stage)
    const kept = new Kept(initial.objects, inPlace !== undefined)
    return {
      kept,
      open: () => {
        this.disk ??= this.openDisk()
        const conversion = this.converter?.(this.node!, this.stages, index)
        const codec = new StateCodec(kept, conversion, Math.max(room / 256, 1 << 18))
        const filterBytes = Math.min(room * FILTER, MOST_FOR_EITHER) / this.keyed.length
        return new Rows(this.disk, index, timing?.deadline !== undefined, codec, filterBytes)
      },
      obstruct: (cause) => this.obstruct(cause)
    }
  }

  private obstruct(cause: string): void {
    this.obstacle = cause
    // Unasked, the disk is only a way to carry on, and the heap may yet be enough.
    if (this.bytes !== Infinity)
      throw new StateTooLarge(`the state has outgrown \`memory\` and cannot move to disk: ${cause}`)
  }
}

const isInMap = ({ isListing, store }: Stage): boolean => store instanceof MemoryStore && !isListing

const inMemory = ({ isListing, store }: Stage): number =>
  isListing ? 0 : store instanceof DiskStore ? store.cached : store!.size

const sum = (stages: ReadonlyArray<Stage>, of: (stage: Stage) => number): number =>
  stages.reduce((total, stage) => total + of(stage), 0)
