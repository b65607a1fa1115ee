// Random trees of machines, against a model that copies every state and sorts every list.
import { expect, it } from "@effect/vitest"
import * as fc from "effect/FastCheck"
import { Machine } from "linemill"

type Action = { key: string; at: number; n: number }
type Leaf = { kind: "leaf"; most: number; wait: number | undefined; copies: number; lazy: boolean }
type Tree = Leaf | { kind: "andThen" | "all"; a: Tree; b: Tree } | { kind: "odd"; a: Tree }
type State = { sum: number; at: number }

const rules = ({ copies, lazy, most, wait }: Leaf) => ({
  initial: { sum: 0, at: 0 },
  step: ({ sum }: State, { at, key, n }: Action) => {
    // Zero stands for a firing, which no stage may reject.
    if (n !== 0 && sum + n > most) return Machine.reject({ _tag: "Over", most })
    const outputs = Array.from({ length: copies }, (_, i) => ({ key: i % 2 ? "x" : key, at: at + i * 2, n }))
    const state = { sum: sum + n, at }
    return copies === 1 ? Machine.emit(state, outputs[0]) : Machine.emitAll(state, lazy ? outputs.values() : outputs)
  },
  drop: ({ sum }: State) => sum <= 0,
  finish: ({ at, sum }: State, key: string) => [{ key, at, n: sum }],
  deadline: ({ at, sum }: State) => (wait === undefined || sum === 3 ? undefined : at + wait),
  onDeadline: ({ at, sum }: State, key: string) =>
    Machine.emit({ sum: sum - 1, at: at + 1 }, { key, at: at + sum, n: 0 })
})

const isOdd = ({ at }: Action) => at % 2 === 1

const build = (tree: Tree): Machine.Machine<any, any, any, any> => {
  if (tree.kind === "odd") return build(tree.a).pipe(Machine.filterActions(isOdd))
  if (tree.kind === "andThen") return build(tree.a).pipe(Machine.andThen(build(tree.b)))
  if (tree.kind === "all")
    return Machine.mapOutputs(Machine.all({ a: build(tree.a), b: build(tree.b) }), ({ value }) => value)
  const { deadline, onDeadline, ...own } = rules(tree as Leaf)
  const timing = (tree as Leaf).wait === undefined ? {} : { time: "at", deadline, onDeadline }
  return Machine.fromStep({ key: "key", ...own, ...timing } as any)
}

const model = (root: Tree, actions: Array<Action>) => {
  type Send = (action: Action) => void
  const outputs: Array<Action> = []
  const rejected: Array<number> = []
  const stages: Array<{ states: Map<string, State>; finals: () => Array<Action>; next: Send }> = []
  let reached = new Set<() => void>()
  // Outputs of firings come before those that the action itself gives, unless they follow from these.
  let held: Array<Action> = []
  /** The states of each stage that the action has changed, as they were before. */
  let changed = new Map<object, Map<string, State>>()
  let isFirm = false

  const connect = (tree: Tree, next: Send, after: Array<object>): { send: Send; tick: Send; all: Array<object> } => {
    if (tree.kind === "odd") {
      const { all, send, tick } = connect(tree.a, next, after)
      return { all, send: (a) => isOdd(a) && send(a), tick: (a) => isOdd(a) && tick(a) }
    }
    if (tree.kind !== "leaf") {
      const b = connect(tree.b, next, after)
      if (tree.kind === "andThen") return connect(tree.a, b.send, b.all)
      const a = connect(tree.a, next, after)
      const tick: Send = (action) => (a.tick(action), b.tick(action))
      return { tick, send: (action) => (tick(action), a.send(action), b.send(action)), all: [...a.all, ...b.all] }
    }
    const { deadline, drop, finish, initial, onDeadline, step } = rules(tree)
    let clock = -Infinity
    const sorted = () =>
      [...stage.states].sort(([k, a], [l, b]) => (deadline(a) ?? 1e9) - (deadline(b) ?? 1e9) || (k < l ? -1 : 1))
    const take = (key: string, result: any) => {
      if (!isFirm && !changed.has(stage)) changed.set(stage, new Map(stage.states))
      if (drop(result.state)) stage.states.delete(key)
      else stage.states.set(key, result.state)
      for (const output of result.outputs ?? [result.output]) next(output)
    }
    const fire = () => {
      const wasFirm = isFirm
      isFirm ||= ![stage, ...after].some((own) => changed.has(own))
      for (let first; (first = sorted()[0]) && deadline(first[1])! <= clock;) {
        if (!isFirm) reached.add(fire)
        take(first[0], onDeadline(first[1], first[0]))
      }
      isFirm = wasFirm
    }
    const stage = { states: new Map<string, State>(), next, finals: () => sorted().flatMap(([k, s]) => finish(s, k)) }
    stages.unshift(stage)
    const tick: Send = ({ at }) => ((clock = Math.max(clock, at)), fire())
    const send: Send = (action) => {
      tick(action)
      const result = step(stage.states.get(action.key) ?? initial, action)
      if (result._tag === "Reject") throw result
      take(action.key, result)
    }
    return { send, tick, all: [stage, ...after] }
  }

  const { send } = connect(root, (output) => (isFirm ? outputs : held).push(output), [])
  const attempt = (to: Send, action: Action, index: number) => {
    ;[held, changed, reached] = [[], new Map(), new Set()]
    try {
      to(action)
      outputs.push(...held)
    } catch {
      rejected.push(index)
      for (const stage of stages) stage.states = changed.get(stage) ?? stage.states
      isFirm = true
      for (const fire of reached) fire()
      isFirm = false
    }
  }
  actions.forEach((action, index) => attempt(send, action, index))
  for (const stage of stages) for (const output of stage.finals()) attempt(stage.next, output, actions.length)
  return { outputs, rejected }
}

const leaf = fc.record({
  kind: fc.constant("leaf" as const),
  most: fc.integer({ min: 2, max: 9 }),
  wait: fc.option(fc.integer({ min: -1, max: 6 }), { nil: undefined }),
  copies: fc.constantFrom(0, 1, 1, 2, 3),
  lazy: fc.boolean()
})

const trees = (depth: number): fc.Arbitrary<Tree> =>
  depth === 0
    ? leaf
    : fc.oneof(leaf, fc.record({ kind: fc.constant("odd" as const), a: trees(depth - 1) }), {
        weight: 4,
        arbitrary: fc.record({ kind: fc.constantFrom("andThen", "all"), a: trees(depth - 1), b: trees(depth - 1) })
      })

it("steps, fires, takes back and finishes as the model does", () => {
  const action = fc.tuple(
    fc.constantFrom("a", "b", "x", "y"),
    fc.integer({ min: -2, max: 3 }),
    fc.constantFrom(-1, 1, 1, 2)
  )
  const property = fc.property(trees(3), fc.array(action, { maxLength: 25, size: "max" }), (tree, drawn) => {
    let at = 0
    const actions = drawn.map(([key, step, n]) => ({ key, at: (at += step), n }))
    const { outputs, rejections } = Machine.run(build(tree), actions)
    expect({ outputs, rejected: rejections.map(({ index }) => index) }).toEqual(model(tree, actions))
  })
  fc.assert(property, { seed: 1, numRuns: 500 })
})

it("takes back a line that changed thousands of keys", () => {
  const burst = Machine.fromStep({
    initial: 0,
    step: (state, size: number) =>
      Machine.emitAll(
        state,
        Array.from({ length: size }, (_, n) => n)
      )
  })
  const counts = Machine.fromStep({
    key: (n: number) => n % 1000,
    initial: 0,
    step: (count, n: number) => (n === 2500 ? Machine.reject({ _tag: "TooMany" }) : Machine.next(count + 1))
  })
  const { rejections, state } = Machine.run(Machine.andThen(burst, counts), [2, 3000, 1])
  expect([[...state[1]], rejections.length]).toEqual([
    [
      [0, 2],
      [1, 1]
    ],
    1
  ])
})
