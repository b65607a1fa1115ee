/** Composed machines are machines: one step runs every stage, and its result is kept whole or not at all. */
import { checkRoom } from "../driver/heap.ts"
import { overKeys } from "./make.ts"
import { type AnyMachine, emit, emitAll, keyedOf, next, outputsOf, Refusal, type Step, withState } from "./types.ts"

/** Stands for an output that is left out. */
export const omitted = Symbol("omitted")

function* mapEach(outputs: Iterable<unknown>, f: (output: any) => unknown): Generator {
  for (const output of outputs) {
    const mapped = output instanceof Refusal ? output : f(output)
    if (mapped !== omitted) yield mapped
  }
}

function* concat(parts: ReadonlyArray<Iterable<unknown>>): Generator {
  for (const part of parts) yield* part
}

const mapStep = (step: Step<unknown>, f: (output: any) => unknown): Step<unknown> => {
  if (step._tag === "EmitAll") return emitAll(step.state, mapEach(step.outputs, f))
  if (step._tag !== "Emit") return step
  const mapped = f(step.output)
  return mapped === omitted ? next(step.state) : emit(step.state, mapped)
}

/** The machine with another step, and its final outputs passed through `last`. It stays keyed if it was. */
const wrapped = (
  machine: AnyMachine,
  step: AnyMachine["step"],
  last = (outputs: Iterable<unknown>) => outputs
): AnyMachine => {
  const { finish, initial } = machine
  const keyed = keyedOf(machine)
  if (keyed === undefined) return { initial, step, finish: (state) => last(finish(state)) }
  return overKeys(initial, keyed.key, step, (state, key) => last(keyed.finish(state, key)))
}

export const mapOutputs = (machine: AnyMachine, f: (output: any) => unknown): AnyMachine => {
  const { step } = machine
  return wrapped(
    machine,
    (state, action) => mapStep(step(state, action), f),
    (outputs) => mapEach(outputs, f)
  )
}

export const mapActions = ({ finish, initial, step }: AnyMachine, f: (action: any) => unknown): AnyMachine => ({
  initial,
  step: (state, action) => step(state, f(action)),
  finish
})

export const filterActions = (machine: AnyMachine, keep: (action: any) => boolean): AnyMachine => {
  const { step } = machine
  return wrapped(machine, (state, action) => (keep(action) ? step(state, action) : next(state)))
}

/** One array of every output would grow in leaps, too large for a check of the heap to foresee. */
const PAGE = 1 << 12
const HEAP_CHECK_INTERVAL = 1 << 6

/** The outputs of several steps, in order, without their states. Lazy ones stay lazy. */
class Held {
  private readonly parts: Array<Iterable<unknown>> = []
  private readonly page: Array<unknown> = []

  add(step: Exclude<Step<unknown>, { _tag: "Reject" }>): void {
    const { page, parts } = this
    if (step._tag === "Emit") page.push(step.output)
    else if (step._tag !== "Next") {
      const outputs = outputsOf(step)
      if (Array.isArray(outputs) && outputs.length < PAGE) page.push(...outputs)
      else if (page.length === 0) parts.push(outputs)
      else parts.push(page.splice(0), outputs)
    }
    if (page.length >= PAGE) parts.push(page.splice(0))
  }

  release(state: unknown): Step<unknown> {
    const { page, parts } = this
    if (parts.length === 0)
      return page.length > 1 ? emitAll(state, page) : page.length === 1 ? emit(state, page[0]) : next(state)
    if (page.length > 0) parts.push(page)
    return emitAll(state, parts.length === 1 ? parts[0]! : concat(parts))
  }
}

export const andThen = (first: AnyMachine, second: AnyMachine): AnyMachine => ({
  initial: [first.initial, second.initial],
  step: (state: [unknown, unknown], action) => {
    const lead = first.step(state[0], action)
    if (lead._tag === "Reject") return lead
    if (lead._tag === "Next") return next([lead.state, state[1]])
    if (lead._tag === "Emit") {
      const step = second.step(state[1], lead.output)
      return step._tag === "Reject" ? step : withState(step, [lead.state, step.state])
    }
    let later = state[1]
    let seen = 0
    const held = new Held()
    for (const output of outputsOf(lead)) {
      const step = second.step(later, output)
      if (step._tag === "Reject") return step
      later = step.state
      held.add(step)
      if (++seen % HEAP_CHECK_INTERVAL === 0)
        checkRoom("what Machine.andThen holds for one action has outgrown memory", "emit less at once")
    }
    return held.release([lead.state, later])
  },
  *finish(state: [unknown, unknown]) {
    let later = state[1]
    for (const output of first.finish(state[0])) {
      const step =
        output instanceof Refusal ? ({ _tag: "Reject", reason: output.reason } as const) : second.step(later, output)
      if (step._tag === "Reject") yield new Refusal(step.reason)
      else {
        later = step.state
        yield* outputsOf(step)
      }
    }
    yield* second.finish(later)
  }
})

export const all = (machines: Readonly<Record<string, AnyMachine>>): AnyMachine => {
  const stages = Object.entries(machines).map(
    ([name, machine]) => [name, mapOutputs(machine, (value) => ({ _tag: name, value }))] as const
  )
  return {
    initial: Object.fromEntries(stages.map(([name, stage]) => [name, stage.initial])),
    step: (states: Record<string, unknown>, action) => {
      const after = { ...states }
      const held = new Held()
      for (const [name, stage] of stages) {
        const step = stage.step(states[name], action)
        if (step._tag === "Reject") return step
        after[name] = step.state
        held.add(step)
      }
      return held.release(after)
    },
    *finish(states: Record<string, unknown>) {
      for (const [name, stage] of stages) yield* stage.finish(states[name])
    }
  }
}
