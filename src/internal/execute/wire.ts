/** Turns a machine's tree into stages that call each other. */
import { leavesOf, type Node } from "../machine/tree.ts"
import { Code } from "../text/generate.ts"
import type { Flow, Receive } from "./Flow.ts"
import type { Observation, Observer } from "./Observer.ts"
import { type Outlets, Stage, type StageOptions } from "./Stage.ts"

/** The way into a part of the machine. */
export interface Inlet {
  readonly receive: Receive
  /** Moves the clocks that an action would reach directly, if there are any. */
  readonly advance: Receive | undefined
  /** The stages from here on, in their order. */
  readonly stages: ReadonlyArray<Stage>
}

/** Generated, since closures made from one literal would share a call site, and none would be inlined. */
const through = (f: (value: any) => unknown, to: Receive, isFilter: boolean): Receive => {
  const code = new Code()
  const [own, next] = [code.bind(f), code.bind(to)]
  return code.build("value", isFilter ? `if (${own}(value)) ${next}(value)` : `${next}(${own}(value))`)
}

/** Puts a function, or a filter, in front of an inlet. */
const before = (f: (value: any) => unknown, isFilter: boolean, { advance, receive, stages }: Inlet): Inlet => ({
  receive: through(f, receive, isFilter),
  advance: advance && through(f, advance, isFilter),
  stages
})

const toEach = (flow: Flow, receivers: ReadonlyArray<Receive>): Receive => {
  const code = new Code()
  return code.build("value", receivers.map((to) => `${code.bind(flow)}.send(${code.bind(to)}, value)`).join("\n"))
}

type Marked = readonly [from: Observation | undefined, output: unknown]

/** Outputs may be held back or drawn lazily, so for an observer each travels with the step that gave it. */
const observed = (
  observer: Observer,
  latest: () => Marked[0],
  to: Receive,
  outletsTo: (to: Receive) => Outlets
): Outlets => {
  const { downstream, many, one } = outletsTo(
    (marked: Marked) => (observer.output(marked[0], marked[1]), to(marked[1]))
  )
  const marking = (from: Marked[0], outputs: Iterator<unknown>): Iterator<Marked> => ({
    next: () => {
      const { done, value } = outputs.next()
      return done ? { done, value } : { value: [from, value] }
    }
  })
  return { downstream, one: (output) => one([latest(), output]), many: (outputs) => many(marking(latest(), outputs)) }
}

/** Whether it gives outputs only at deadlines and at the end, where each stands by itself. */
const isDeferring = (node: Node): boolean => {
  if (node.kind === "andThen") return isDeferring(node.first) && isDeferring(node.second)
  return node.kind === "leaf" ? node.inPlace !== undefined : "inner" in node && isDeferring(node.inner)
}

export const wire = (root: Node, flow: Flow, options: StageOptions): Inlet => {
  const isComposed = leavesOf(root).length > 1

  /**
   * From the end backwards, since each part is compiled with what comes `next`. `isFirst` says that it has one value of
   * a record at most, and that no part before it or beside it has anything to take back.
   */
  const connect = (node: Node, next: Inlet, isFirst: boolean): Inlet => {
    switch (node.kind) {
      case "leaf": {
        const held = (to: Receive): Receive => (isComposed && next.stages.length === 0 ? flow.holding(to) : to)
        const outletsTo = (to: Receive): Outlets => ({
          one: held(to),
          many: held(flow.each(to)),
          downstream: next.stages
        })
        const outlets = options.observer
          ? observed(options.observer, () => stage.observation, next.receive, outletsTo)
          : outletsTo(next.receive)
        const stage: Stage = new Stage(node, flow, outlets, { ...options, isFirst })
        return { receive: stage.receive, advance: stage.advance, stages: [stage, ...next.stages] }
      }
      case "mapActions":
      case "filterActions":
        return before(node.f, node.kind === "filterActions", connect(node.inner, next, isFirst))
      case "mapOutputs":
      case "filterOutputs":
        return connect(node.inner, before(node.f, node.kind === "filterOutputs", next), isFirst)
      case "andThen":
        return connect(node.first, connect(node.second, next, isFirst && isDeferring(node.first)), isFirst)
      case "all": {
        const parts = node.parts.map(([_tag, part]) =>
          connect(
            part,
            before((value) => ({ _tag, value }), false, next),
            false
          )
        )
        const advances = parts.flatMap(({ advance }) => advance ?? [])
        const own = parts.flatMap(({ stages }) => stages.slice(0, stages.length - next.stages.length))
        // Every part's deadlines fire before any part has the action, which one of them may reject.
        return {
          receive: toEach(flow, [...advances, ...parts.map(({ receive }) => receive)]),
          advance: advances.length > 0 ? toEach(flow, advances) : undefined,
          stages: [...own, ...next.stages]
        }
      }
    }
  }

  return connect(root, { receive: flow.collect, advance: undefined, stages: [] }, true)
}
