/** Fields that lie deeper in a JSON value, or in an array. */
import { foundAt, invalidField, problem } from "../../diagnostic/problem.ts"
import { OPEN_BRACE, OPEN_BRACKET } from "../../text/bytes.ts"
import { escapeControls } from "../../text/escape.ts"
import type { Text } from "../../text/Text.ts"
import { impossible } from "../field/shape.ts"
import { Cells } from "./Cells.ts"
import type { Path, Step } from "./jsonOptions.ts"
import { AGAIN, type JsonScanner, members } from "./JsonScanner.ts"

const LARGEST_INDEX = 9999

export const pathText = (steps: ReadonlyArray<Step>): string =>
  steps.map((step, index) => (typeof step === "number" ? `[${step}]` : index > 0 ? `.${step}` : step)).join("")

export const parsePath = (path: Path): ReadonlyArray<Step> => {
  const steps =
    typeof path === "string"
      ? Array.from(path.matchAll(/\[(\d+)\]|[^.[\]]+/g), ([name, index]) => (index ? +index : name))
      : path
  const isStep = (step: Step): boolean =>
    typeof step === "string" || (Number.isInteger(step) && step >= 0 && step <= LARGEST_INDEX)
  const isPath = Array.isArray(steps) && steps.length > 0 && steps.every(isStep)
  if (isPath && (typeof path !== "string" || pathText(steps) === path)) return steps
  return impossible(`${JSON.stringify(path)} is no path; write one like "user.emails[0]" or ["user", "emails", 0]`)
}

/** An object or an array, and what is wanted of it. */
export class Branch<Leaf> {
  readonly children = new Map<Step, Branch<Leaf> | Leaf>()

  get isArray(): boolean {
    return typeof this.children.keys().next().value === "number"
  }

  add(steps: ReadonlyArray<Step>, leaf: Leaf, depth = 0): this {
    const step = steps[depth]!
    const isLast = depth === steps.length - 1
    const child = this.children.get(step)
    const isMixed = this.children.size > 0 && this.isArray !== (typeof step === "number")
    if (isMixed || (child !== undefined && (isLast || !(child instanceof Branch)))) {
      impossible(`the path ${pathText(steps)} clashes with another`)
    }
    this.children.set(step, isLast ? leaf : ((child as Branch<Leaf>) ?? new Branch<Leaf>()).add(steps, leaf, depth + 1))
    return this
  }
}

/** Goes through the scanned value at `start` again, and sets the cell of each leaf that it has. */
export type Gather = (text: Text, start: number) => boolean

export const gatherer = (
  branch: Branch<number>,
  cells: Cells,
  scanner: JsonScanner,
  path: Array<Step> = []
): Gather => {
  const steps = [...branch.children.keys()]
  const { isArray } = branch
  const found = members(new Cells(), isArray ? [] : (steps as Array<string>))
  const own = found.cells
  const most = isArray ? Math.max(...(steps as Array<number>)) : 0
  const onItem = (_: Text, start: number, end: number): boolean => (own.set(own.count++, start, end), own.count <= most)
  const children = [...branch.children].map(([step, child], index) => ({
    slot: isArray ? (step as number) : index,
    target: child instanceof Branch ? gatherer(child, cells, scanner, [...path, step]) : child
  }))
  return (text, start) => {
    if (text.bytes[start] !== (isArray ? OPEN_BRACKET : OPEN_BRACE)) {
      const end = scanner.value(text, start, AGAIN)
      const shown = foundAt(text.bytes, start, end)
      const detail = invalidField(
        escapeControls(pathText(path)),
        isArray ? "an array" : "an object",
        shown,
        escapeControls(shown)
      )
      cells.fail(problem(detail, start, end))
      return false
    }
    if (isArray) {
      own.count = 0
      scanner.array(text, start, AGAIN, onItem)
    } else if (scanner.object(text, start, AGAIN, found) < 0) {
      cells.fail(scanner.problem!)
      return false
    }
    for (const { slot, target } of children) {
      const from = own.start(slot)
      if (from === own.stop(slot)) continue
      if (typeof target === "number") cells.set(target, from, own.stop(slot))
      else if (!target(text, from)) return false
    }
    return true
  }
}

/** The branch as JSON, with each leaf in its place. Gaps in an array are null. */
export const branchPieces = <Leaf>(branch: Branch<Leaf>): Array<Leaf | string> => {
  const { children, isArray } = branch
  const steps = [...children.keys()]
  const all = isArray ? Array.from({ length: Math.max(...(steps as Array<number>)) + 1 }, (_, index) => index) : steps
  const pieces = all.flatMap((step, index) => {
    const child = children.get(step) ?? "null"
    const lead = (index > 0 ? "," : "") + (isArray ? "" : `${JSON.stringify(step)}:`)
    return [lead, ...(child instanceof Branch ? branchPieces(child) : [child])]
  })
  const joined: Array<Leaf | string> = [isArray ? "[" : "{"]
  for (const piece of [...pieces, isArray ? "]" : "}"]) {
    if (typeof piece === "string" && typeof joined.at(-1) === "string") joined.push(`${joined.pop() as string}${piece}`)
    else joined.push(piece)
  }
  return joined
}
