/**
 * Carries one record's values from stage to stage. That is plain calls, until the output is full or the turn is over:
 * what is left then waits in a queue, in order. So lazy outputs and any number of firings need no memory.
 *
 * With several stages a record is a transaction: each notes its changes, the last one's outputs are held, and `settle`
 * keeps or undoes them all.
 */
import type { Tagged } from "../diagnostic/types.ts"
import type { Step } from "../machine/step.ts"
import type { Collector } from "./collector.ts"
import type { Observer } from "./Observer.ts"

export type Receive = (value: any) => void

export interface Mode {
  /** Another stage may yet reject the record, so changes are noted and outputs are held back. */
  readonly isTentative: boolean
  /** The value comes from a deadline, and so belongs to no record. */
  readonly isFiring: boolean
}

const mode = (isTentative: boolean, isFiring: boolean): Mode => ({ isTentative, isFiring })
export const FIRM = mode(false, false)
export const TENTATIVE = mode(true, false)
export const FIRM_FIRING = mode(false, true)
export const TENTATIVE_FIRING = mode(true, true)

/** A run of held outputs is kept in arrays of this many, which take a fraction of the room of a task each. */
const PAGE = 1 << 12

interface Task {
  readonly to: Receive
  readonly value: unknown
  readonly mode: Mode
  next: Task | undefined
}

/** Linked, since an array would grow in leaps that a check of the heap cannot foresee. */
class Queue {
  first: Task | undefined = undefined
  last: Task | undefined = undefined

  add(to: Receive, value: unknown, own: Mode): void {
    const task = { to, value, mode: own, next: undefined }
    this.append(task, task)
  }

  /** Takes over all of another queue's tasks, after its own. */
  takeOver(other: Queue): void {
    if (other.first !== undefined) this.append(other.first, other.last!)
    other.clear()
  }

  shift(): Task {
    const task = this.first!
    if ((this.first = task.next) === undefined) this.last = undefined
    return task
  }

  clear(): void {
    this.first = this.last = undefined
  }

  private append(first: Task, last: Task): void {
    if (this.last === undefined) this.first = first
    else this.last.next = first
    this.last = last
  }
}

/** What a stage did for a record that may yet be rejected. */
export interface Change {
  readonly stage: { keep(): void; undo(change: Change): void }
  readonly key: unknown
  /** What the key's state was. */
  readonly stored: unknown
  readonly action: unknown
  readonly clock: number
  readonly step: Step<unknown>
  readonly isFiring: boolean
}

export class Flow {
  mode: Mode = FIRM
  /** Records and lazy outputs left until the executor takes over. A full collector or a rejection sets it to zero. */
  countdown = 1
  outputs = 0
  /** Why the current record is rejected. */
  reason: Tagged | undefined = undefined
  readonly changes: Array<Change> = []
  /** Fires again what a rejection would undo. */
  readonly refirings = new Set<() => void>()
  private readonly collector: Collector<unknown>
  private readonly observer: Observer | undefined
  /** Calls that were put off. */
  private readonly waiting = new Queue()
  /** The same, set aside while one of them runs, since what that puts off must come first. */
  private readonly resuming = new Queue()
  /** Final outputs of a record that may yet be rejected. */
  private readonly held = new Queue()

  constructor(collector: Collector<unknown>, observer?: Observer) {
    this.collector = collector
    this.observer = observer
  }

  readonly collect: Receive = (output) => {
    this.collector.push(output)
    this.outputs++
    if (this.collector.full) this.countdown = 0
  }

  get isWaiting(): boolean {
    return this.waiting.first !== undefined
  }

  get isHolding(): boolean {
    return this.held.first !== undefined
  }

  /** For a value that must come after whatever has been sent before it. */
  send(to: Receive, value: unknown): void {
    if (this.reason !== undefined) return
    if (this.isWaiting) this.defer(to, value)
    else to(value)
  }

  /** The receiver of an iterator, which hands its values to `to`. */
  each(to: Receive): Receive {
    const draw = (values: Iterator<unknown>): void => {
      while (this.reason === undefined) {
        if (this.isWaiting || this.countdown <= 0) return this.defer(draw, values)
        const { done, value } = values.next()
        if (done) return
        this.countdown--
        to(value)
      }
    }
    return draw
  }

  /** The same receiver, at the end of the machine: it gets nothing of a record until every stage has accepted that. */
  holding(to: Receive): Receive {
    const draw = this.each(to)
    const drawPage = (page: Array<unknown>): void => draw(page.values())
    return (value) => {
      if (!this.mode.isTentative) return to(value)
      const { last } = this.held
      const page = last?.to === drawPage ? (last.value as Array<unknown>) : undefined
      if (page !== undefined && page.length < PAGE) page.push(value)
      else if (page !== undefined || last?.to === to) this.held.add(drawPage, [value], FIRM)
      else this.held.add(to, value, FIRM)
    }
  }

  reject(reason: Tagged): void {
    if (this.mode.isFiring) throw new TypeError(`what a deadline gave was rejected as ${reason._tag}`)
    this.reason = reason
    this.countdown = 0
  }

  /** Does what is waiting, and keeps or undoes the record's changes. False if the countdown ends first. */
  settle(): boolean {
    return (!this.isWaiting && !this.isHolding && this.changes.length === 0) || this.catchUp()
  }

  private catchUp(): boolean {
    const { changes, held, resuming, waiting } = this
    for (;;) {
      if (this.reason !== undefined) waiting.clear()
      if (this.isWaiting) {
        if (this.countdown <= 0) return false
        resuming.takeOver(waiting)
        do {
          const task = resuming.shift()
          this.mode = task.mode
          task.to(task.value)
        } while (resuming.first !== undefined && !this.isWaiting && this.reason === undefined && this.countdown > 0)
        waiting.takeOver(resuming)
      } else if (changes.length === 0 && !this.isHolding) return true
      else if (this.reason === undefined) {
        while (changes.length > 0) changes.pop()!.stage.keep()
        if (this.refirings.size > 0) this.refirings.clear()
        waiting.takeOver(held)
        this.observer?.settled(undefined)
      } else {
        for (let change; (change = changes.pop());) change.stage.undo(change)
        held.clear()
        this.observer?.settled(this.reason)
      }
    }
  }

  /** The reason, once a rejected record has been settled. Firings stand all the same, so `settle` has more to do. */
  takeReason(): Tagged | undefined {
    const { reason } = this
    if (reason === undefined) return undefined
    this.reason = undefined
    for (const fire of this.refirings) this.waiting.add(fire, undefined, FIRM)
    this.refirings.clear()
    return reason
  }

  private defer(to: Receive, value: unknown): void {
    this.waiting.add(to, value, this.mode)
    this.countdown = 0
  }
}
