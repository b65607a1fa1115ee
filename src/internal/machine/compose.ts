/** Composed machines are machines: one step runs every stage, and its result is kept whole or not at all. */
import { checkRoom } from "../execute/heap.ts"
import { Code, quote } from "../text/generate.ts"
import { mapKeyedParts, withKeyedParts } from "./keyedParts.ts"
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

/** A machine with the same state, which only `inner` looks into. */
const around = (inner: AnyMachine, step: AnyMachine["step"], finish = inner.finish): AnyMachine =>
  withKeyedParts({ initial: inner.initial, step, finish }, (state, convert) => mapKeyedParts(inner, state, convert))

/** The machine with another step, and its final outputs passed through `last`. It stays keyed if it was. */
const wrapped = (
  machine: AnyMachine,
  step: AnyMachine["step"],
  last = (outputs: Iterable<unknown>) => outputs
): AnyMachine => {
  const { finish, initial } = machine
  const keyed = keyedOf(machine)
  if (keyed === undefined) return around(machine, step, (state) => last(finish(state)))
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

export const mapActions = (machine: AnyMachine, f: (action: any) => unknown): AnyMachine => {
  const { step } = machine
  return around(machine, (state, action) => step(state, f(action)))
}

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

const chained = (first: AnyMachine, second: AnyMachine): AnyMachine => ({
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

export const andThen = (first: AnyMachine, second: AnyMachine): AnyMachine =>
  withKeyedParts(chained(first, second), (state: [unknown, unknown], convert) => [
    mapKeyedParts(first, state[0], convert),
    mapKeyedParts(second, state[1], convert)
  ])

type Stages = ReadonlyArray<readonly [name: string, machine: AnyMachine]>

const labelled =
  (name: string) =>
  (value: unknown): unknown => ({ _tag: name, value })

/** Generated, so that each machine has a call site of its own and the state is one object literal. */
const stepAll = (stages: Stages): AnyMachine["step"] => {
  const code = new Code()
  const steps = stages.map(
    ([name, { step }], i) => `const step${i} = ${code.bind(step)}(states[${quote(name)}], action)
    if (step${i}._tag === "Reject") return step${i}
    if (step${i}._tag !== "Next")
      (held ??= new ${code.bind(Held)}()).add(${code.bind(mapStep)}(step${i}, ${code.bind(labelled(name))}))`
  )
  // In a literal, only a computed `__proto__` is a property.
  const after = stages.map(([name], i) => `${name === "__proto__" ? `[${quote(name)}]` : quote(name)}: step${i}.state`)
  return code.build(
    "states, action",
    `let held
    ${steps.join("\n")}
    const after = { ${after.join(", ")} }
    return held === undefined ? ${code.bind(next)}(after) : held.release(after)`
  )
}

export const all = (machines: Readonly<Record<string, AnyMachine>>): AnyMachine => {
  const stages: Stages = Object.entries(machines)
  const byName = (part: (machine: AnyMachine, name: string) => unknown): object =>
    Object.fromEntries(stages.map(([name, machine]) => [name, part(machine, name)]))
  return withKeyedParts(
    {
      initial: byName(({ initial }) => initial),
      step: stepAll(stages),
      *finish(states: Record<string, unknown>) {
        for (const [name, { finish }] of stages) yield* mapEach(finish(states[name]), labelled(name))
      }
    },
    (states: Record<string, unknown>, convert) =>
      byName((machine, name) => mapKeyedParts(machine, states[name], convert))
  )
}
