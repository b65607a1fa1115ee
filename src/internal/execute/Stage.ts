/**
 * One leaf of a running machine: its states, its clock, and the only code that calls its handlers. `compile` is the
 * step. Its outputs go to the next stage or, from the last, to collector.ts.
 */
import * as Sorted from "../collections/collection.ts"
import type { Tagged } from "../diagnostic/types.ts"
import { onView } from "../machine/guard.ts"
import { selecting, selection } from "../machine/select.ts"
import { notAStep, type Step } from "../machine/step.ts"
import type { Handler, Leaf } from "../machine/tree.ts"
import { Code, quote } from "../text/generate.ts"
import { examine } from "./examine.ts"
import { type Change, FIRM_FIRING, type Flow, type Receive, TENTATIVE_FIRING } from "./Flow.ts"
import { MemoryStore, nameOf } from "./MemoryStore.ts"
import type { Observation, Observer } from "./Observer.ts"
import { ABSENT, type Entry, type StateStore } from "./StateStore.ts"

/** Past this many changes for one record, only the first to each key is noted. */
const MANY_CHANGES = 256

export interface StageOptions {
  /** Tries every step on a view of its state first, as tests do. */
  readonly guardsEveryStep?: boolean | undefined
  readonly observer?: Observer | undefined
  /** Only a stage after it could reject a record that it has accepted. */
  readonly isFirst?: boolean
}

/** Where a stage's outputs go: one, or an iterator of them. */
export interface Outlets {
  readonly one: Receive
  readonly many: Receive
  readonly downstream: ReadonlyArray<Stage>
}

const noHandler = (action: unknown): never => {
  throw new TypeError(`the machine has no handler for ${String((action as Tagged | undefined)?._tag)}`)
}

const notATime = (role: string, value: unknown): never => {
  throw new TypeError(`${role} must be a number or undefined, and is ${Number.isNaN(value) ? "NaN" : typeof value}`)
}

export class Stage {
  readonly leaf: Leaf
  readonly outlets: Outlets
  /** A keyed machine has a store, and any other one state. */
  store: StateStore | undefined
  state: unknown
  /** The latest time of any action that has reached it. */
  clock = -Infinity
  /** Of the key that is firing or finishing, which is what orders its outputs among those of other keys. */
  deadline: number | undefined = undefined
  key: unknown = undefined
  isFinishing = false
  /** The observer's note of the latest step. */
  observation: Observation | undefined = undefined
  /** `finish` is going through the store, which must stay as it is meanwhile. */
  isListing = false
  readonly receive: Receive
  /** Moves the clock to an action's time, if it has one. */
  readonly advance: Receive | undefined
  private readonly flow: Flow
  private readonly options: StageOptions
  /** Set if its steps, which then emit nothing, are never undone. States are copied on their way in and out. */
  private readonly inPlace: Leaf["inPlace"]
  /** Steps go through `guardedStep`: the first, after which `initial` is frozen, and under test every one. */
  protected isGuarding = true
  /** By a record that may yet be rejected. */
  private isChanged = false
  private readonly changedKeys = new Set<unknown>()
  private readonly fireAll: Receive

  constructor(leaf: Leaf, flow: Flow, outlets: Outlets, options: StageOptions) {
    this.leaf = leaf
    this.flow = flow
    this.outlets = outlets
    this.options = options
    this.inPlace = options.isFirst && !options.observer ? leaf.inPlace : undefined
    this.store = leaf.key === undefined ? undefined : new MemoryStore()
    this.state = leaf.initial.value
    this.fireAll = flow.each((state) => {
      const step = this.fire(state)
      if (step._tag === "Emit") outlets.one(step.output)
      else if (step._tag === "EmitAll") outlets.many(step.outputs[Symbol.iterator]())
    })
    // The guarded step is a function of its own, which keeps the usual one small enough for V8 to inline.
    const step = this.compile(
      this.inPlace?.on ?? leaf.on,
      this.compile((state, action) => this.guardedStep(state, action))
    )
    const timeOf = leaf.timing && selecting(leaf.timing.time)
    const advance = (this.advance = timeOf && ((action) => this.advanceTo(timeOf(action))))
    this.receive = advance ? (action) => (advance(action), flow.send(step, action)) : step
  }

  /** The state as users see it. */
  get snapshot(): unknown {
    if (this.store === undefined) return this.state
    const states = Sorted.load(false, this.copies(this.store), undefined)
    return this.leaf.timing ? { clock: this.clock, states } : states
  }

  /** With `adds`, a keyed machine keeps the states that have been `put`. */
  restore(snapshot: any, adds = false): void {
    if (this.store === undefined) return void (this.state = snapshot)
    // The next step then tells the new store where its keys come from.
    if (!adds) [this.store, this.isGuarding] = [new MemoryStore(), true]
    const states = this.leaf.timing ? snapshot.states : snapshot
    if (!Sorted.isMap(states)) throw new TypeError("the state of a keyed machine must be a SortedMap")
    if (this.leaf.timing) this.clock = snapshot.clock
    for (const [key, state] of states as Iterable<[unknown, unknown]>) this.put(key, state)
  }

  put(key: unknown, state: unknown): void {
    this.store!.get(key)
    this.store!.set(this.inPlace ? this.inPlace.copy(state) : state, this.deadlineOf(state, key))
  }

  advanceTo(time: unknown): void {
    if (typeof time === "number" && time === time) {
      if (time > this.clock) this.clock = time
    } else if (time !== undefined) notATime("an action's time", time)
    if (this.store!.earliest <= this.clock) this.fireDue()
  }

  *finalOutputs(): Generator {
    const { finish, timing } = this.leaf
    const { observer } = this.options
    this.isFinishing = true
    for (let state; timing?.drain && (state = this.store!.nextDue(Infinity)) !== ABSENT;) {
      this.flow.mode = FIRM_FIRING
      const step = this.fire(state)
      if (step._tag === "Emit") yield step.output
      else if (step._tag === "EmitAll") yield* step.outputs
    }
    if (finish === undefined) return
    this.isListing = true
    for (const [key, state] of this.store?.entries(timing ? "deadline" : "key") ?? [[undefined, this.state]]) {
      this.key = key
      this.deadline = timing && this.deadlineOf(state, key)
      this.observation = observer?.step(this, "finish", key, state, undefined)
      const outputs = finish(state, key)
      if (typeof outputs !== "object" || outputs === null || !(Symbol.iterator in outputs))
        throw new TypeError("finish must return an array or another iterable of outputs")
      for (const output of outputs) {
        if (observer) this.observation = observer.step(this, "finish", key, state, undefined)
        yield output
      }
    }
    this.isListing = false
  }

  private *copies(store: StateStore): Generator<Entry> {
    for (const entry of store.entries("key")) yield this.inPlace ? [entry[0], this.inPlace.copy(entry[1])] : entry
  }

  /** Generated, so that each handler has a call site of its own, where it is inlined and its step is never allocated. */
  private compile(on: Leaf["on"], guarded?: Receive): Receive {
    const { drop, initial, key, timing } = this.leaf
    const code = new Code()
    const [self, flow] = [code.bind(this), code.bind(this.flow)]
    const [one, many] = [code.bind(this.outlets.one), code.bind(this.outlets.many)]
    const set = `store.set(step.state, ${timing?.deadline ? `${self}.deadlineOf(step.state, key)` : "Infinity"})`
    const write =
      key === undefined
        ? `${self}.state = step.state`
        : drop
          ? `${code.bind(drop)}(step.state) ? store.remove() : ${set}`
          : set
    const observer = this.options.observer && code.bind(this.options.observer)
    const stepWith = (handler: Handler): string => {
      return `{
        const step = ${code.bind(handler)}(before, action${timing ? `, ${self}.clock` : ""})
        ${observer ? "if (observation !== undefined) observation.step = step" : ""}
        const tag = step?._tag
        if (tag === "Next" || tag === "Emit" || tag === "EmitAll") {
          ${this.inPlace ? "" : `if (${flow}.mode.isTentative) ${self}.noteChange(key, stored, action, step, false)`}
          ${write}
          if (tag === "Emit") ${one}(step.output)
          else if (tag === "EmitAll" && step.outputs.length !== 0) ${many}(step.outputs[Symbol.iterator]())
        } else ${self}.reject(before, action, step)
        return
      }`
    }
    const cases = (handlers: ReadonlyMap<string, Handler>): string =>
      Array.from(handlers, ([tag, handler]) => `case ${quote(tag)}: ${stepWith(handler)}`).join("\n")
    const fresh = this.inPlace
      ? `${code.bind(this.inPlace.copy)}(${code.bind(initial.value)})`
      : code.bind(initial.value)
    const lookUp =
      key === undefined
        ? `const key = undefined, stored = ${self}.state, before = stored`
        : `const key = ${selection(key, code)}, { store } = ${self}, stored = store.get(key)
          const before = stored === ${code.bind(ABSENT)} ? ${fresh} : stored`
    return code.build(
      "action",
      `${guarded ? `if (${self}.isGuarding) return ${code.bind(guarded)}(action)` : ""}
      ${lookUp}
      ${observer ? `const observation = ${self}.observation = ${observer}.step(${self}, "action", key, stored, action)` : ""}
      ${typeof on === "function" ? stepWith(on) : `switch (action._tag) {\n${cases(on)}\n}\n${code.bind(noHandler)}(action)`}`
    )
  }

  /** An action's step as a function of the state alone. */
  private stepOf(action: any, clock: number): (state: unknown) => Step<unknown> {
    const { on, timing } = this.leaf
    const handler = typeof on === "function" ? on : (on.get(action._tag) ?? noHandler(action))
    return (state) => (timing ? handler(state, action, clock) : handler(state, action))
  }

  private guardedStep(before: unknown, action: unknown): Step<unknown> {
    const { guardsEveryStep = false } = this.options
    const take = this.stepOf(action, this.clock)
    if (guardsEveryStep) onView(take, before)
    const step = take(before)
    this.leaf.initial.freeze()
    this.isGuarding = guardsEveryStep
    const { leaf, store } = this
    // A key function mostly gives one of the action's fields, too.
    const isKey = (name: string): boolean => typeof store!.key === "string" && Object(action)[name] === store!.key
    if (store instanceof MemoryStore) {
      store.follow(typeof leaf.key === "string" ? leaf.key : Object.keys(Object(action)).find(isKey))
    }
    return step
  }

  /** Generated code calls this for any result that has no state. */
  protected reject(before: unknown, action: unknown, step: Step<unknown> | undefined): void {
    if (step?._tag !== "Reject" || step.reason === undefined) return notAStep()
    examine(this.stepOf(action, this.clock), before, step)
    this.flow.reject(step.reason)
  }

  /** Notes how to take a step back. */
  private noteChange(key: unknown, stored: unknown, action: unknown, step: Step<unknown>, isFiring: boolean): void {
    const { changedKeys, clock, flow } = this
    if (flow.changes.length >= MANY_CHANGES && changedKeys.size === changedKeys.add(nameOf(key)).size) return
    this.isChanged = true
    flow.changes.push({ stage: this, key, stored, action, clock, step, isFiring })
  }

  keep(): void {
    this.isChanged = false
    if (this.changedKeys.size > 0) this.changedKeys.clear()
  }

  undo({ action, clock, isFiring, key, step, stored }: Change): void {
    const { store } = this
    const before = stored === ABSENT ? this.leaf.initial.value : stored
    examine(isFiring ? (state) => this.leaf.timing!.onDeadline!(state, key) : this.stepOf(action, clock), before, step)
    this.keep()
    if (store === undefined) return void (this.state = stored)
    store.get(key)
    if (stored === ABSENT) store.remove()
    else store.set(stored, this.deadlineOf(stored, key))
  }

  private deadlineOf(state: unknown, key: unknown): number {
    const deadline: unknown = this.leaf.timing?.deadline?.(state, key)
    if (typeof deadline === "number" && deadline === deadline) return deadline
    return deadline === undefined ? Infinity : notATime("a deadline", deadline)
  }

  private readonly fireDue = (): void => {
    const { flow } = this
    const { mode } = flow
    // Firings stand at once, unless they meet something that the record has changed and may yet take back.
    const isTentative = mode.isTentative && (this.isChanged || this.outlets.downstream.some((own) => own.isChanged))
    if (isTentative) flow.refirings.add(this.fireDue)
    flow.mode = isTentative ? TENTATIVE_FIRING : FIRM_FIRING
    this.fireAll(this.due)
    flow.mode = mode
  }

  /** The states whose deadlines the clock has reached. Each is looked up only once the one before it has fired. */
  private readonly due: Iterator<unknown> = {
    next: () => {
      const value = this.store!.nextDue(this.clock)
      if (value === ABSENT) this.deadline = undefined
      return { done: value === ABSENT, value }
    }
  }

  private fire(before: unknown): Step<unknown> {
    const { drop, timing } = this.leaf
    const { guardsEveryStep, observer } = this.options
    const store = this.store!
    const key = (this.key = store.key)
    const deadline = (this.deadline = store.earliest)
    const onDeadline = timing!.onDeadline!
    const observation = (this.observation = observer?.step(this, "deadline", key, before, undefined))
    if (guardsEveryStep) onView((state) => onDeadline(state, key), before)
    const step = onDeadline(before, key) ?? notAStep()
    if (step._tag === "Reject") throw new TypeError(`onDeadline must not reject, and gave ${step.reason._tag}`)
    if (!("state" in Object(step))) notAStep()
    if (observation) observation.step = step
    if (this.flow.mode.isTentative) this.noteChange(key, before, undefined, step, true)
    if (drop?.(step.state)) store.remove()
    else {
      const later = this.deadlineOf(step.state, key)
      if (later <= deadline) throw new TypeError("onDeadline must give a state with a later deadline, or with none")
      store.set(step.state, later)
    }
    return step
  }
}
