/** Finds the partition that an action belongs to, and keeps the one clock of all partitions. */
import { selection } from "../../machine/select.ts"
import type { Leaf, Node } from "../../machine/tree.ts"
import { Code } from "../../text/generate.ts"

/** The leaf of a machine that is one keyed machine, whatever is mapped or filtered around it. */
export const partitionedLeaf = (node: Node): Leaf | undefined =>
  node.kind === "leaf"
    ? node.key === undefined
      ? undefined
      : node
    : "inner" in node
      ? partitionedLeaf(node.inner)
      : undefined

/** For an action that the machine filters out. */
export const NOWHERE = -1

export class Router {
  readonly isTimed: boolean
  clock = -Infinity
  /** The clock as the last action found it; NaN if that failed before any deadline could fire. */
  tick = NaN
  private readonly find: (action: unknown) => number

  constructor(root: Node, partitionOf: (key: unknown) => number) {
    const { key, timing } = partitionedLeaf(root)!
    const code = new Code()
    const steps: Array<string> = []
    for (let node = root; "inner" in node; node = node.inner) {
      if (node.kind === "filterActions") steps.push(`if (!${code.bind(node.f)}(action)) return ${NOWHERE}`)
      if (node.kind === "mapActions") steps.push(`action = ${code.bind(node.f)}(action)`)
    }
    if (timing) steps.push(`${code.bind(this)}.advanceTo(${selection(timing.time, code)})`)
    this.isTimed = timing !== undefined
    this.find = code.build("action", `${steps.join("\n")}\nreturn ${code.bind(partitionOf)}(${selection(key!, code)})`)
  }

  route(action: unknown): number {
    this.tick = NaN
    try {
      return this.find(action)
    } catch {
      // Any partition throws the same, and reports it in its turn.
      return 0
    }
  }

  protected advanceTo(time: unknown): void {
    if (typeof time === "number" && time > this.clock) this.clock = time
    if (time === undefined || (typeof time === "number" && time === time)) this.tick = this.clock
  }
}
