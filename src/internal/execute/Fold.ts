import type { Tagged } from "../diagnostic/types.ts"
import { mapKeyedParts } from "../machine/keyedParts.ts"
import { KeyTable } from "../machine/KeyTable.ts"
import { type AnyMachine, keyedOf, notAStep, Refusal, type Step } from "../machine/types.ts"
import type { Collector } from "./collector.ts"

/** How many lazy outputs are drawn at most before the caller gets a turn, for collectors that never fill. */
const TURN = 1 << 16

/** A running machine: its current state, and the lazy outputs that the collector has had no room for yet. */
export class Fold {
  private current: unknown
  /** The tables within a composed state. */
  private stages: Array<KeyTable> = []
  outputs = 0
  pending: Iterator<unknown> | undefined = undefined
  private readonly machine: AnyMachine
  private readonly collector: Collector<unknown>

  constructor(machine: AnyMachine, collector: Collector<unknown>) {
    this.machine = machine
    this.collector = collector
    this.state = machine.initial
  }

  get state(): unknown {
    return mapKeyedParts(this.machine, this.current, (table: KeyTable) => table.snapshot())
  }

  set state(state: unknown) {
    const isComposed = keyedOf(this.machine) === undefined
    this.stages = []
    this.current = mapKeyedParts(this.machine, state, (map: object) => {
      const table = new KeyTable(map, isComposed)
      if (isComposed) this.stages.push(table)
      return table
    })
  }

  /** For a keyed machine. */
  get table(): KeyTable | undefined {
    return keyedOf(this.machine) && (this.current as KeyTable)
  }

  /** Steps the machine, and gives its reason if it rejects the action. Outputs may be left `pending`. */
  apply(action: unknown): Tagged | undefined {
    const { stages } = this
    const step = this.machine.step(this.current, action)
    for (let i = 0; i < stages.length; i++) stages[i]!.endLine(step._tag !== "Reject")
    return this.accept(step)
  }

  /** As `apply`, for a step that has been worked out already. */
  accept(step: Step<unknown>): Tagged | undefined {
    switch (step?._tag) {
      case "Emit":
        this.collector.push(step.output)
        this.outputs++
        break
      case "Next":
        break
      case "EmitAll":
        this.pending = step.outputs[Symbol.iterator]()
        this.drain()
        break
      case "Reject":
        return step.reason ?? notAStep()
      default:
        return notAStep()
    }
    this.current = step.state
    return undefined
  }

  finish(): void {
    this.pending = this.machine.finish(this.state)[Symbol.iterator]()
  }

  /** Draws pending outputs until there is no room. Stops early with the reason for a final output that was rejected. */
  drain(): Tagged | undefined {
    const { collector, pending } = this
    for (let turn = 0; turn < TURN && !collector.full; turn++) {
      const { done, value } = pending!.next()
      if (done) return (this.pending = undefined)
      if (value instanceof Refusal) return value.reason
      collector.push(value)
      this.outputs++
    }
    return undefined
  }
}
